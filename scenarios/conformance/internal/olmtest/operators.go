package olmtest

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/clientset/versioned"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/catalog"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/operators/olm"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorclient"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/queueinformer"
	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/metadata"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const (
	// noImage stands for the images of pods that OLM never needs here.
	noImage = "unused"
	// never is OLM's resync period here. A test asks for a resync when it wants one.
	never = 100 * time.Hour
	// installPlanTimeout is how long OLM retries a plan before it fails it. OLM's own default is a minute.
	installPlanTimeout = 12 * time.Second
)

// startOLM runs the catalog operator and the OLM operator until the test ends.
func (c *Cluster) startOLM(t *testing.T) {
	ctx, log := t.Context(), silence()
	catalogOperator, err := catalog.NewOperator(ctx, c.Kubeconfig, clock.RealClock{}, log, never,
		noImage, noImage, noImage, GlobalNamespace, c.Client.Scheme(), installPlanTimeout, never, -1)
	check(t, err)
	unthrottle(catalogOperator, c.config)
	c.catalogOperator = catalogOperator

	kubeClient, err := operatorclient.NewClientFromRestConfig(c.config)
	check(t, err)
	olmOperator, err := olm.NewOperator(ctx,
		olm.WithLogger(log),
		olm.WithOperatorNamespace(GlobalNamespace),
		olm.WithResyncPeriod(func() time.Duration { return never }),
		olm.WithRestConfig(c.config),
		olm.WithOperatorClient(kubeClient),
		olm.WithExternalClient(versioned.NewForConfigOrDie(c.config)),
		olm.WithMetadataClient(metadata.NewForConfigOrDie(c.config)))
	check(t, err)
	dropEvents(catalogOperator)
	dropEvents(olmOperator)

	c.objects = newObjects(c.activity, c.newStandIns(t))
	c.observe(t, catalogOperator.Operator, catalogOperatorLimit)
	c.observe(t, olmOperator.Operator, olmOperatorLimit)
	for _, operator := range []queueinformer.Operator{catalogOperator, olmOperator} {
		operator.Run(ctx)
		<-operator.Ready()
		t.Cleanup(func() { <-operator.Done() })
	}
	c.startConditionControllers(t)
}

// observe puts the operator's queues and informers under watch.
func (c *Cluster) observe(t *testing.T, operator queueinformer.Operator, limit syncLimit) {
	dropResults(operator)
	catchPanics(operator, func(object client.Object, stack string) {
		// Clearing a namespace deletes its CSVs in any order.
		if key := client.ObjectKeyFromObject(object); !c.activity.isRetired(namespaceOf(key)) {
			t.Errorf("OLM has crashed on %s: %s", key, stack)
		}
	})
	c.loops = append(c.loops, replaceQueues(operator, func() *queue { return newQueue(c.activity, limit) })...)
	for _, informer := range informersOf(operator) {
		_, err := informer.AddEventHandler(c.objects.handler())
		check(t, err)
	}
}

// startConditionControllers runs the two controllers that keep OperatorConditions.
// OLM has two more, which only label objects and list them in an Operator's status.
func (c *Cluster) startConditionControllers(t *testing.T) {
	originals, err := labels.Parse("!" + v1alpha1.CopiedLabelKey)
	check(t, err)
	scheme := c.Client.Scheme()
	manager, err := ctrl.NewManager(c.config, ctrl.Options{
		Scheme:     scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		Cache:      cache.Options{ByObject: map[client.Object]cache.ByObject{&v1alpha1.ClusterServiceVersion{}: {Label: originals}}},
	})
	check(t, err)
	// The constructors add to the scheme that they are given, and the cluster's is in use by now.
	generator, err := operators.NewOperatorConditionGeneratorReconciler(manager.GetClient(), logr.Discard(), runtime.NewScheme())
	check(t, err)
	check(t, generator.SetupWithManager(manager))
	reconciler, err := operators.NewOperatorConditionReconciler(manager.GetClient(), logr.Discard(), runtime.NewScheme())
	check(t, err)
	check(t, reconciler.SetupWithManager(manager))

	stopped := make(chan error)
	go func() { stopped <- manager.Start(t.Context()) }()
	t.Cleanup(func() { check(t, <-stopped) })
}

// silence turns off every log that OLM writes to, and returns a logger that drops all.
func silence() *logrus.Logger {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	// One of the default handlers sleeps, to limit the rate of errors.
	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{func(context.Context, error, string, ...any) {}}
	log := logrus.StandardLogger()
	log.SetOutput(io.Discard)
	log.SetLevel(logrus.FatalLevel)
	return log
}
