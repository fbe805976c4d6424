package lab

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// Parse reads YAML documents with the API machinery's own reader.
func Parse(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for dec := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		var raw runtime.RawExtension
		if err := dec.Decode(&raw); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object, err := tree.Decode(raw.Raw); err == nil {
			objects = append(objects, &unstructured.Unstructured{Object: object})
		}
	}
}

// Load reads the documents of files.
func Load(paths ...string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		objects, err := Parse(string(text))
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Apply applies objects server-side, with force, and waits until any CRD among them is served.
func (c *Cluster) Apply(objects ...*unstructured.Unstructured) error {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, object := range objects {
		object = object.DeepCopy()
		if err := c.Client.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("lab"), client.ForceOwnership); err != nil {
			return fmt.Errorf("cannot apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		if object.GetKind() == "CustomResourceDefinition" {
			crds = append(crds, &apiextensionsv1.CustomResourceDefinition{})
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crds[len(crds)-1]); err != nil {
				return err
			}
		}
	}
	if len(crds) == 0 {
		return nil
	}
	return envtest.WaitForCRDs(c.Config, crds, envtest.CRDInstallOptions{MaxTime: Patience, PollInterval: 50 * time.Millisecond})
}

// ApplyFiles applies the documents of files.
func (c *Cluster) ApplyFiles(paths ...string) error {
	objects, err := Load(paths...)
	if err != nil {
		return err
	}
	return c.Apply(objects...)
}

// Manifests returns deploy/install.yaml, or the chart rendered with the given values.
func (c *Cluster) Manifests(values string) ([]*unstructured.Unstructured, error) {
	if values == "" {
		return Load(Path("deploy", "install.yaml"))
	}
	text, err := c.Helm("helm4", values, "template", "trimtab", Path("deploy", "chart"), "--namespace", "trimtab-system", "--no-hooks", "--values", "-")
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Register applies the shipped webhook configurations, changing only clientConfig.
func (c *Cluster) Register(manifests []*unstructured.Unstructured, address string, ca []byte) error {
	for _, object := range manifests {
		if !strings.HasSuffix(object.GetKind(), "WebhookConfiguration") {
			continue
		}
		object = object.DeepCopy()
		for _, hook := range tree.List(object.Object, "webhooks") {
			tree.Map(hook)["clientConfig"] = map[string]any{
				"url":      "https://" + address + tree.String(hook, "clientConfig", "service", "path"),
				"caBundle": base64.StdEncoding.EncodeToString(ca),
			}
		}
		if err := c.Apply(object); err != nil {
			return err
		}
	}
	return nil
}

// Unregister takes the emergency exit.
func (c *Cluster) Unregister() error {
	_, _, err := c.Kubectl("", "delete", "--ignore-not-found", "mutatingwebhookconfiguration,validatingwebhookconfiguration", "trimtab")
	return err
}

// AwaitRepairs waits until the API server's calls do, or do not, reach Trimtab.
func (c *Cluster) AwaitRepairs(wanted bool) error {
	return Until(func() error {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Namespace: "default", Labels: map[string]string{"trimtab.dev/prune": "true"}}}
		if err := c.Client.Create(context.Background(), probe, client.DryRunAll); err != nil {
			return err
		}
		if repaired := len(probe.Labels) == 0; repaired != wanted {
			return fmt.Errorf("a dry run is repaired: %t", repaired)
		}
		return nil
	})
}
