// Package config reads the config file that every command shares.
package config

import (
	"errors"
	"fmt"
	"os"

	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

// Engine returns the catalogue under the file's policy, or under the default
// policy if path is empty.
func Engine(path string) (*rules.Engine, error) {
	if path == "" {
		return rules.NewEngine(catalogue.Rules(), rules.Policy{})
	}
	data, err := os.ReadFile(path) //nolint:gosec // The operator names the file.
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	policy, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config %s: %w", path, err)
	}
	engine, err := rules.NewEngine(catalogue.Rules(), policy)
	if err != nil {
		return nil, fmt.Errorf("cannot use the config %s: %w", path, err)
	}
	return engine, nil
}

// Parse reads a policy from YAML. An unknown or repeated key is an error.
func Parse(data []byte) (rules.Policy, error) {
	var document map[string]any
	if err := yaml.UnmarshalStrict(data, &document); err != nil {
		return rules.Policy{}, err
	}
	// YAML reads an unquoted `off` as false.
	modes := tree.Map(document, "rules")
	for id, mode := range modes {
		if on, isBool := mode.(bool); isBool && !on {
			modes[id] = string(rules.ModeOff)
		}
	}
	var policy rules.Policy
	unknown, err := strictjson.UnmarshalStrict([]byte(tree.JSON(document)), &policy)
	return policy, errors.Join(append(unknown, err)...)
}
