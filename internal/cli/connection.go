package cli

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// connection holds kubectl's flags for reaching a cluster and choosing a namespace.
type connection struct {
	config        *genericclioptions.ConfigFlags
	allNamespaces bool
	clock         clock.Clock
}

func newConnection() *connection {
	config := genericclioptions.NewConfigFlags(true).WithWrapConfigFn(func(config *rest.Config) *rest.Config {
		// Few requests are under way at once, and the API server has its own fairness.
		config.QPS = -1
		// Scans of all kinds would be warned of each one that is deprecated.
		config.WarningHandlerWithContext = rest.NoWarnings{}
		return config
	})
	return &connection{config: config, clock: clock.RealClock{}}
}

func (c *connection) addFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Look in all namespaces")
	c.config.AddFlags(flags)
}

func (c *connection) open() (o opened, err error) {
	log.SetLogger(logr.Discard())
	config, err := c.config.ToRESTConfig()
	if err != nil {
		return o, err
	}
	if !c.allNamespaces {
		if o.namespace, _, err = c.config.ToRawKubeConfigLoader().Namespace(); err != nil {
			return o, err
		}
	}
	if o.client, err = client.New(config, client.Options{Scheme: scheme.New()}); err != nil {
		return o, err
	}
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return o, err
	}
	o.Reader, o.core, o.discovery, o.kindOf = o.client, clients.CoreV1(), clients.Discovery(), c.kindOf
	return o, nil
}

// kindOf reads a type as kubectl does.
func (c *connection) kindOf(resource string) (schema.GroupVersionKind, error) {
	mapper, err := c.config.ToRESTMapper()
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	kind, err := mapper.KindFor(schema.ParseGroupResource(resource).WithVersion(""))
	if meta.IsNoMatchError(err) {
		err = fmt.Errorf("the cluster has no type %q", resource)
	}
	return kind, err
}

// isPassing reports whether an error may be gone at the next try.
func isPassing(err error) bool {
	var status apierrors.APIStatus
	return err != nil && (!errors.As(err, &status) || status.Status().Code >= http.StatusTooManyRequests)
}

// isNotInstalled reports whether an error is for a kind of ours that the cluster does not serve.
func isNotInstalled(err error) bool {
	kind, noKind := errors.AsType[*meta.NoKindMatchError](err)
	resource, noResource := errors.AsType[*meta.NoResourceMatchError](err)
	return (noKind && kind.GroupKind.Group == v1.GroupVersion.Group) || (noResource && resource.PartialResource.Group == v1.GroupVersion.Group)
}
