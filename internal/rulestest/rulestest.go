// Package rulestest runs rules on YAML in tests, without a cluster.
package rulestest

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

// Path returns a path in the checkout.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elements...)...)
}

// Shared returns a path in the folder of upstream's CRDs and the corpus, or skips the test.
func Shared(tb testing.TB, elements ...string) string {
	tb.Helper()
	root := os.Getenv("TRIMTAB_SHARED")
	if root == "" {
		tb.Skip("TRIMTAB_SHARED does not name the folder with upstream's CRDs and the corpus")
	}
	if !filepath.IsAbs(root) {
		root = Path(root)
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// Read returns a file's text.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// Case returns a file under testdata/cases.
func Case(tb testing.TB, name string) string {
	tb.Helper()
	return Read(tb, Path("testdata", "cases", name))
}

// Glob returns the matches of a pattern under testdata/cases, of which there must be some.
func Glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	files, err := filepath.Glob(Path("testdata", "cases", pattern))
	if err != nil || len(files) == 0 {
		tb.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

// Parse reads one YAML document.
func Parse(tb testing.TB, text string) rules.Object {
	tb.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		tb.Fatalf("%v in:\n%s", err, text)
	}
	object, err := tree.Decode(data)
	if err != nil {
		tb.Fatalf("%v in:\n%s", err, text)
	}
	return object
}

// Documents reads every document.
func Documents(tb testing.TB, text string) []rules.Object {
	tb.Helper()
	var objects []rules.Object
	for document := range strings.SplitSeq(text, "\n---\n") {
		objects = append(objects, Parse(tb, document))
	}
	return objects
}

// A Cluster stores what is written to it, and knows that it holds everything.
type Cluster struct {
	Engine *rules.Engine
	Facts  *facts.Index
	stored map[rules.Ref]rules.Object
}

// NewCluster returns an empty cluster under a config file's text.
func NewCluster(tb testing.TB, configText string) *Cluster {
	tb.Helper()
	policy, err := config.Parse([]byte(configText))
	if err != nil {
		tb.Fatal(err)
	}
	c := &Cluster{Facts: facts.NewIndex(), stored: map[rules.Ref]rules.Object{}}
	if c.Engine, err = rules.NewEngine(catalogue.Rules(), policy); err != nil {
		tb.Fatal(err)
	}
	for _, kind := range []rules.GroupKind{rules.CompositionKind, rules.XRDKind, rules.FunctionKind, rules.ObjectKind, rules.NamespacedObjectKind} {
		c.Facts.SetComplete(kind, true)
	}
	return c
}

// WithContext stores what the cases assume.
func (c *Cluster) WithContext(tb testing.TB) *Cluster {
	tb.Helper()
	c.Store(Documents(tb, Case(tb, "context.yaml"))...)
	return c
}

// Store writes objects past admission.
func (c *Cluster) Store(objects ...rules.Object) {
	for _, object := range objects {
		c.stored[rules.RefOf(object)] = object
		c.Facts.Put(facts.Summarize(object))
	}
}

// Review judges a write, as an update if the object is stored.
func (c *Cluster) Review(request rules.Request) rules.Result {
	request.OldObject = c.stored[rules.RefOf(request.Object)]
	return c.Engine.Review(request, c.Facts)
}

var writer = regexp.MustCompile(`(?m)^# (user|field manager|subresource): (.*)$`)

// Play stores all documents but the last, and reviews that one. Its comments
// can name the "user", "field manager" and "subresource" of the write.
func (c *Cluster) Play(tb testing.TB, text string) rules.Result {
	tb.Helper()
	objects := Documents(tb, text)
	c.Store(objects[:len(objects)-1]...)
	request := rules.Request{Object: objects[len(objects)-1]}
	for _, comment := range writer.FindAllStringSubmatch(text, -1) {
		*map[string]*string{"user": &request.User, "field manager": &request.FieldManager, "subresource": &request.Subresource}[comment[1]] = comment[2]
	}
	result := c.Review(request)
	if len(result.Failures) > 0 {
		tb.Fatalf("rules failed: %v", result.Failures)
	}
	return result
}

// Said returns one rule's visible decisions as "action: text" lines.
func Said(result rules.Result, rule string) string {
	var lines []string
	for _, d := range result.Decisions {
		if d.Rule == rule && !d.Upkeep {
			lines = append(lines, string(d.Action)+": "+d.String())
		}
	}
	return strings.Join(lines, "\n")
}

// Want checks what a rule says. want is "" for silence, or "ACTION" or "ACTION: part of the text".
func Want(tb testing.TB, result rules.Result, rule, want string) {
	tb.Helper()
	said := Said(result, rule)
	action, part, _ := strings.Cut(want, ": ")
	if (want == "") != (said == "") || !strings.HasPrefix(said, action) || !strings.Contains(said, part) || (action != "deny" && strings.Contains(said, "deny: ")) {
		tb.Errorf("want %q from %s, got:\n%s", want, rule, said)
	}
}
