package doctor

import (
	"context"
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

func (e *examination) registration(ctx context.Context) {
	selection := metav1.ListOptions{LabelSelector: "app.kubernetes.io/name=trimtab"}
	if e.name != "" {
		selection = metav1.ListOptions{FieldSelector: "metadata.name=" + e.name}
	}
	found, err := e.kube.AdmissionregistrationV1().MutatingWebhookConfigurations().List(ctx, selection)
	switch {
	case err != nil:
		e.say(Fail, "Cannot read it: %v", err)
		return
	case len(found.Items) == 0:
		e.say(Fail, "There is no MutatingWebhookConfiguration for Trimtab, so the API server never calls it. Install the chart.")
		return
	case len(found.Items) > 1:
		e.say(Warn, "Trimtab is registered %d times; examining %s. Choose another with --name.", len(found.Items), found.Items[0].Name)
	}
	e.mutating = &found.Items[0]
	for _, hook := range e.mutating.Webhooks {
		e.addClient(hook.ClientConfig)
	}
	validating, err := e.kube.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(ctx, e.mutating.Name, metav1.GetOptions{})
	if err != nil {
		e.say(Fail, "Nothing is denied without the ValidatingWebhookConfiguration: %v", err)
		return
	}
	for _, hook := range validating.Webhooks {
		e.addClient(hook.ClientConfig)
	}
	e.say(OK, "%s has %d mutating and %d validating entries.", e.mutating.Name, len(e.mutating.Webhooks), len(validating.Webhooks))
}

func (e *examination) addClient(client admissionv1.WebhookClientConfig) {
	client = *client.DeepCopy()
	if client.Service != nil {
		client.Service.Path = nil
	} else if client.URL != nil {
		*client.URL = strings.TrimSuffix(strings.TrimSuffix(*client.URL, "/mutate"), "/validate")
	}
	if !slices.ContainsFunc(e.clients, func(known admissionv1.WebhookClientConfig) bool { return reflect.DeepEqual(known, client) }) {
		e.clients = append(e.clients, client)
	}
}

// secret returns the serving certificate's Secret, whose namespace is the installation's.
func (e *examination) secret() (namespace, name string, ok bool) {
	if e.mutating == nil {
		return "", "", false
	}
	return strings.Cut(e.mutating.Annotations["trimtab.dev/certificate-secret"], "/")
}

func (e *examination) config(ctx context.Context) {
	namespace, _, ok := e.secret()
	if !ok {
		return
	}
	configMap, err := e.kube.CoreV1().ConfigMaps(namespace).Get(ctx, e.mutating.Name, metav1.GetOptions{})
	if err != nil {
		e.say(Warn, "Assuming the defaults: %v", err)
		return
	}
	policy, err := config.Parse([]byte(configMap.Data["config.yaml"]))
	if err == nil {
		_, err = rules.NewEngine(catalogue.Rules(), policy)
	}
	if err != nil {
		e.say(Fail, "The server cannot start with it: %v", err)
		return
	}
	e.policy = policy
	var idle []string
	for _, rule := range catalogue.Rules() {
		if mode := policy.Rules[rule.ID]; mode != "" && mode != rule.Default && rule.Default != rules.ModeWarn {
			idle = append(idle, rule.ID+" is "+string(mode))
		}
	}
	if exempt := slices.Concat(policy.Exempt.Users, policy.Exempt.Groups, policy.Exempt.Namespaces); len(exempt) > 0 {
		idle = append(idle, "exempt are "+strings.Join(exempt, ", "))
	}
	if len(idle) > 0 {
		e.say(Warn, "Unlike the defaults, %s.", strings.Join(idle, "; "))
		return
	}
	e.say(OK, "Every repair and denial is in its default mode, and nobody is exempt.")
}

func (e *examination) endpoints(ctx context.Context) {
	seen := map[string]*admissionv1.ServiceReference{}
	for _, client := range e.clients {
		if client.Service == nil {
			e.say(OK, "The registration calls %s directly.", ptr.Deref(client.URL, ""))
		} else {
			seen[client.Service.Namespace+"/"+client.Service.Name] = client.Service
		}
	}
	for _, name := range tree.SortedKeys(seen) {
		selection := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + seen[name].Name}
		found, err := e.kube.DiscoveryV1().EndpointSlices(seen[name].Namespace).List(ctx, selection)
		if err != nil {
			e.say(Warn, "Cannot read those of Service %s: %v", name, err)
			continue
		}
		switch ready := countReady(found.Items); ready {
		case 0:
			e.say(Fail, "Service %s has no ready endpoint. See `kubectl -n %s describe pods` and their logs.", name, seen[name].Namespace)
		case 1:
			e.say(Warn, "Service %s has one ready endpoint, so a restart will fail requests.", name)
		default:
			e.say(OK, "Service %s has %d ready endpoints.", name, ready)
		}
	}
}

// countReady takes the larger family, since a dual-stack Service lists each pod twice.
func countReady(found []discoveryv1.EndpointSlice) int {
	byFamily, most := map[discoveryv1.AddressType]int{}, 0
	for _, slice := range found {
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				byFamily[slice.AddressType]++
				most = max(most, byFamily[slice.AddressType])
			}
		}
	}
	return most
}
