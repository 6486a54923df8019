// Package scheme knows Kubernetes' kinds and ours.
package scheme

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// New returns a scheme with all of them.
func New() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientscheme.AddToScheme(scheme))
	utilruntime.Must(v1.AddToScheme(scheme))
	return scheme
}

// Object is an object of any kind, for code that has no use for a client.
type Object interface {
	metav1.Object
	runtime.Object
}
