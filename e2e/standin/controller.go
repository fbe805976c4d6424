package standin

import (
	"context"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// poll is far shorter than a real provider's, so that a loop has every chance to show.
const poll = 250 * time.Millisecond

// A Counter counts events by object name.
type Counter struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *Counter) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	c.counts[name]++
}

// Of returns the count for a name.
func (c *Counter) Of(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[name]
}

// A Provider is a running stand-in.
type Provider struct {
	// Reconciles counts finished reconciles, so that tests wait for those and not for a time.
	Reconciles Counter
	// Writes counts an Object's patches to its target, or the resolver's applies that changed something.
	Writes Counter

	manager manager.Manager
	cancel  context.CancelFunc
	done    chan error
}

func newProvider(cluster *rest.Config, userAgent string, scheme *runtime.Scheme) (*Provider, error) {
	cluster = rest.CopyConfig(cluster)
	cluster.UserAgent = userAgent
	mgr, err := manager.New(cluster, manager.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	return &Provider{manager: mgr, done: make(chan error, 1)}, err
}

func (p *Provider) manage(kind schema.GroupVersionKind, of resource.Managed, options ...managed.ReconcilerOption) error {
	options = append(options, managed.WithManagementPolicies(), managed.WithPollInterval(poll), managed.WithCreationGracePeriod(time.Millisecond))
	reconciler := managed.NewReconciler(p.manager, resource.ManagedKind(kind), options...)
	limits := controller.Options{MaxConcurrentReconciles: 4, RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](poll/5, poll)}
	return builder.ControllerManagedBy(p.manager).For(of).Named("standin").WithOptions(limits).Complete(
		reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			defer p.Reconciles.add(request.Name)
			return reconciler.Reconcile(ctx, request)
		}))
}

func (p *Provider) start() *Provider {
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(context.Background())
	go func() { p.done <- p.manager.Start(ctx) }()
	return p
}

// Stop ends the stand-in.
func (p *Provider) Stop() error {
	p.cancel()
	return <-p.done
}
