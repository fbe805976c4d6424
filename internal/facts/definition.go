package facts

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var constraintKeywords = []string{
	"enum", "pattern", "format", "maxLength", "minLength", "maximum", "minimum", "multipleOf",
	"maxItems", "maxProperties", "oneOf", "anyOf", "allOf", "not", "x-kubernetes-validations",
}

func definedKind(definition rules.Object) rules.GroupKind {
	return rules.GroupKind{
		Group: tree.String(definition, "spec", "group"),
		Kind:  tree.String(definition, "spec", "names", "kind"),
	}
}

func xrdFact(xrd rules.Object) *rules.XRDFact {
	// The scope's default differs between the two API versions.
	scope := tree.String(xrd, "spec", "scope")
	legacy := scope == "LegacyCluster" || (scope == "" && tree.String(xrd, "apiVersion") != "apiextensions.crossplane.io/v2")
	fact := &rules.XRDFact{
		Kind:                definedKind(xrd),
		Modern:              !legacy,
		DefaultComposition:  tree.String(xrd, "spec", "defaultCompositionRef", "name"),
		EnforcedComposition: tree.String(xrd, "spec", "enforcedCompositionRef", "name"),
		Schemas:             map[string]*rules.Schema{},
	}
	for _, version := range tree.List(xrd, "spec", "versions") {
		if schema := tree.Map(version, "schema", "openAPIV3Schema"); schema != nil {
			fact.Schemas[tree.String(version, "name")] = readSchema(schema)
		}
	}
	return fact
}

func readSchema(node map[string]any) *rules.Schema {
	schema := &rules.Schema{
		Type:        tree.String(node, "type"),
		Open:        tree.Bool(node, "x-kubernetes-preserve-unknown-fields") || tree.Bool(node, "additionalProperties"),
		Guaranteed:  node["default"] != nil,
		Constrained: slices.ContainsFunc(constraintKeywords, func(keyword string) bool { return node[keyword] != nil }),
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if element := tree.Map(node, keyword); element != nil {
			schema.Element = readSchema(element)
		}
	}
	properties := tree.Map(node, "properties")
	if len(properties) > 0 {
		schema.Properties = make(map[string]*rules.Schema, len(properties))
	}
	for name, property := range properties {
		schema.Properties[name] = readSchema(tree.Map(property))
	}
	for _, name := range tree.Strings(node, "required") {
		if property := schema.Properties[name]; property != nil {
			property.Guaranteed = true
		}
	}
	return schema
}

func crdFact(crd rules.Object) *rules.CRDFact {
	fact := &rules.CRDFact{
		Kind:       definedKind(crd),
		UID:        tree.String(crd, "metadata", "uid"),
		Namespaced: tree.String(crd, "spec", "scope") == "Namespaced",
	}
	fact.Generation, _ = tree.Int(crd, "metadata", "generation")
	for _, version := range tree.List(crd, "spec", "versions") {
		spec := tree.Map(version, "schema", "openAPIV3Schema", "properties", "spec")
		fact.KeyedLists = appendKeyedLists(fact.KeyedLists, spec, rules.NewPath("spec"))
		fact.SpecFields = append(fact.SpecFields, tree.SortedKeys(tree.Map(spec, "properties"))...)
	}
	slices.Sort(fact.KeyedLists)
	slices.Sort(fact.SpecFields)
	fact.KeyedLists, fact.SpecFields = slices.Compact(fact.KeyedLists), slices.Compact(fact.SpecFields)
	return fact
}

func appendKeyedLists(found []string, node map[string]any, path rules.Path) []string {
	if tree.String(node, "x-kubernetes-list-type") == "map" {
		found = append(found, path.String())
	}
	if items := tree.Map(node, "items"); items != nil {
		found = appendKeyedLists(found, items, append(path, rules.Segment{Key: "*"}))
	}
	for name, property := range tree.Map(node, "properties") {
		found = appendKeyedLists(found, tree.Map(property), append(path, rules.Segment{Key: name}))
	}
	return found
}
