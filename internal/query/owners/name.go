package owners

import (
	"github.com/podsteward/podsteward/internal/ownership"
)

// Name says which object something is about. Its JSON is part of public formats.
type Name struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func nameOf(o *ownership.Object) Name {
	return Name{o.Kind.GroupVersion().String(), o.Kind.Kind, o.Namespace, o.Name}
}

func (n Name) String() string { return n.Kind + "/" + n.Name }

// Full adds the namespace, if there is one.
func (n Name) Full() string {
	if n.Namespace == "" {
		return n.String()
	}
	return n.String() + " in " + n.Namespace
}
