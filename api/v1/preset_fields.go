package v1

// ImageRewrite replaces the start of an image's full name, in which nginx is docker.io/library/nginx.
type ImageRewrite struct {
	// From is a registry, a path in one that ends with a slash, or one repository. It matches whole path segments.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	From string `json:"from"`

	// To takes the place of from. The rest of the name, the tag and the digest stay.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	To string `json:"to"`
}

// EnvAppend adds to the end of a variable that holds a list, such as JAVA_TOOL_OPTIONS.
type EnvAppend struct {
	// Name is the variable's. It is set if the container's env lacks it, which hides a value from envFrom or the image.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	// Value is added unless the variable holds it already. It may refer to others as $(VAR).
	// +kubebuilder:validation:MinLength=1
	Value string `json:"value"`

	// Separator goes between the existing value and this one. The default is a space.
	// +optional
	// +kubebuilder:validation:MaxLength=8
	Separator string `json:"separator,omitempty"`
}

// NamespaceLabel copies a label of the pod's namespace. Nothing is set where the namespace lacks it.
type NamespaceLabel struct {
	// Label is the key of the namespace's label.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Label string `json:"label"`

	// ToLabel is the pod's label that gets the value. Give this, toEnv or both.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	ToLabel string `json:"toLabel,omitempty"`

	// ToEnv is the variable that gets the value, in each container.
	// +optional
	ToEnv string `json:"toEnv,omitempty"`
}

// InitContainerPosition says whether a preset's init containers run before or after the pod's own.
//
// +kubebuilder:validation:Enum=First;Last
type InitContainerPosition string

// The positions of init containers.
const (
	InitContainersFirst InitContainerPosition = "First"
	InitContainersLast  InitContainerPosition = "Last"
)
