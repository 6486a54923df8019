package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Probe is a built-in checker. It runs from podsteward's image, as a pod in the check's namespace.
//
// +kubebuilder:validation:XValidation:rule=`[has(self.http), has(self.tcp), has(self.dns), has(self.tls), has(self.grpc), has(self.services), has(self.deployment), has(self.daemonset)].filter(set, set).size() == 1`,message="set one of http, tcp, dns, tls, grpc, services, deployment and daemonset"
type Probe struct {
	// HTTP sends a request.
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
	// GRPC asks a server for its health.
	//
	// +optional
	GRPC *GRPCProbe `json:"grpc,omitempty"`
	// Services calls Services, and each endpoint behind them.
	//
	// +optional
	Services *ServicesProbe `json:"services,omitempty"`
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
	// Resources replace the defaults of the probe's pod and of those that it makes.
	//
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// TCPProbe opens a connection.
type TCPProbe struct {
	// Address is HOST:PORT.
	//
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[^/ ]+:[0-9]{1,5}$')`,message="must be HOST:PORT"
	Address string `json:"address"`
}

// DNSProbe resolves a name, by default as any pod would.
type DNSProbe struct {
	// Name is the name to resolve.
	//
	// +optional
	// +kubebuilder:default=kubernetes.default
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=254
	Name string `json:"name,omitempty"`
	// Type is that of the records to ask for. Without it, any address will do.
	//
	// +optional
	// +kubebuilder:validation:Enum=A;AAAA;CAA;CNAME;MX;NS;PTR;SOA;SRV;TXT
	Type string `json:"type,omitempty"`
	// Server is HOST or HOST:PORT, to ask instead of the pod's own. The name then gets no search domain.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:Pattern=`^[^/ ]+$`
	Server string `json:"server,omitempty"`
	// Answers must all be among the records, each as dig +short prints it.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	Answers *[]string `json:"answers,omitempty"`
}

// GRPCProbe calls grpc.health.v1.Health/Check.
type GRPCProbe struct {
	TCPProbe `json:",inline"`
	// Service is the one to ask about. The default is the whole server.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Service string `json:"service,omitempty"`
	// TLS secures the connection, even if it is empty.
	//
	// +optional
	TLS *GRPCSecurity `json:"tls,omitempty"`
}

// GRPCSecurity says how a gRPC probe uses TLS.
type GRPCSecurity struct {
	// ServerName is the name to ask for and to verify. The default is the address's host.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=254
	ServerName string `json:"serverName,omitempty"`
	Trust      `json:",inline"`
}

// ServicesProbe connects to every TCP port of some Services of the namespace, and to each ready endpoint behind it.
type ServicesProbe struct {
	// Selector picks the Services by their labels, at each run. An empty one picks all.
	Selector metav1.LabelSelector `json:"selector"`
	// Path must give a 2xx to a GET, on each port whose appProtocol or name is http.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path,omitempty"`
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
