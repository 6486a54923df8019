package v1

import corev1 "k8s.io/api/core/v1"

// Probe is a built-in checker. It runs from podsteward's image, as a pod in the check's namespace.
//
// +kubebuilder:validation:XValidation:rule=`[has(self.http), has(self.tcp), has(self.dns), has(self.tls), has(self.deployment), has(self.daemonset)].filter(set, set).size() == 1`,message="set one of http, tcp, dns, tls, deployment and daemonset"
type Probe struct {
	// HTTP gets a URL.
	//
	// +optional
	HTTP *HTTPProbe `json:"http,omitempty"`
	// TCP connects to an address.
	//
	// +optional
	TCP *TCPProbe `json:"tcp,omitempty"`
	// DNS resolves a name.
	//
	// +optional
	DNS *DNSProbe `json:"dns,omitempty"`
	// TLS checks a server's certificate.
	//
	// +optional
	TLS *TLSProbe `json:"tls,omitempty"`
	// Deployment creates, updates and deletes a Deployment with a Service.
	//
	// +optional
	Deployment *DeploymentProbe `json:"deployment,omitempty"`
	// DaemonSet starts a pod on every node.
	//
	// +optional
	DaemonSet *DaemonSetProbe `json:"daemonset,omitempty"`

	// ServiceAccountName is the probe's. The deployment and daemonset probes act with its rights.
	//
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Labels are put on the probe's pod, as for a NetworkPolicy.
	//
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// NodeSelector applies to the probe's pod and to those that it makes.
	//
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations apply to the probe's pod and to those that it makes. Without any, the daemonset probe's tolerate all.
	//
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// ImagePullSecrets are for podsteward's image.
	//
	// +optional
	// +listType=atomic
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// HTTPProbe sends one GET request.
type HTTPProbe struct {
	// URL is the http or https address to get.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule=`self.matches('^https?://[^/]') && isURL(self)`,message="must be an http or https URL"
	URL string `json:"url"`
	// Status is the expected code. Without it, any from 200 to 299 passes. Redirects are followed unless it is one.
	//
	// +optional
	// +kubebuilder:validation:Minimum=100
	// +kubebuilder:validation:Maximum=599
	Status int32 `json:"status,omitempty"`
	// Body is a text that the first MiB of the response must contain.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Body  string `json:"body,omitempty"`
	Trust `json:",inline"`
}

// Trust says which certificates to accept. The default is those of the public authorities.
type Trust struct {
	// CABundle has the authorities to trust instead, in PEM.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=65536
	CABundle string `json:"caBundle,omitempty"`
	// InsecureSkipVerify accepts any certificate.
	//
	// +optional
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// TCPProbe opens a connection.
type TCPProbe struct {
	// Address is HOST:PORT.
	//
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[^/ ]+:[0-9]{1,5}$')`,message="must be HOST:PORT"
	Address string `json:"address"`
}

// DNSProbe resolves a name as any pod would.
type DNSProbe struct {
	// Name is the name to resolve.
	//
	// +optional
	// +kubebuilder:default=kubernetes.default
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	Name string `json:"name,omitempty"`
}

// TLSProbe completes a handshake, and looks at how long the certificates have left.
type TLSProbe struct {
	TCPProbe `json:",inline"`
	// ServerName is the name to ask for and to verify. The default is the address's host.
	//
	// +optional
	ServerName string `json:"serverName,omitempty"`
	// MinDaysLeft fails the probe when a certificate of the chain expires sooner.
	//
	// +optional
	// +kubebuilder:default=14
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=36500
	MinDaysLeft *int32 `json:"minDaysLeft,omitempty"`
	Trust       `json:",inline"`
}

// DeploymentProbe creates a Deployment, reaches it through a Service, rolls it out again, and deletes it.
type DeploymentProbe struct {
	// Replicas is the number of the Deployment's pods.
	//
	// +optional
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Replicas int32 `json:"replicas,omitempty"`
}

// DaemonSetProbe starts a pod on every node, and deletes them.
type DaemonSetProbe struct{}
