package v1

// The lists of a probe are pointers, so that programs can go on comparing probes with ==.

// HTTPProbe sends one request.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.followRedirects) || !self.followRedirects || !has(self.status) || self.status / 100 != 3`,message="a status from 300 to 399 cannot be seen if redirects are followed"
// +kubebuilder:validation:XValidation:rule=`!has(self.requestBody) || !has(self.requestBodyFrom)`,message="set at most one of requestBody and requestBodyFrom"
type HTTPProbe struct {
	// URL is the http or https address to call.
	//
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule=`self.matches('^https?://[^/]') && isURL(self)`,message="must be an http or https URL"
	URL string `json:"url"`
	// Status is the expected code. Without it, any from 200 to 299 passes, unless expect reads the status itself.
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

	// Method is that of the request. The default is GET.
	//
	// +optional
	// +kubebuilder:validation:Enum=GET;HEAD;POST;PUT;PATCH;DELETE;OPTIONS
	Method string `json:"method,omitempty"`
	// Headers go to the URL's own host, and to no other that it redirects to.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Headers *[]HTTPHeader `json:"headers,omitempty"`
	// BasicAuth sends a user name and a password from a Secret.
	//
	// +optional
	BasicAuth *BasicAuth `json:"basicAuth,omitempty"`
	// RequestBody is sent with the request.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	RequestBody string `json:"requestBody,omitempty"`
	// RequestBodyFrom reads a body that holds a credential.
	//
	// +optional
	RequestBodyFrom *ValueSource `json:"requestBodyFrom,omitempty"`
	// FollowRedirects follows up to ten. It is true, unless status is that of a redirect.
	//
	// +optional
	FollowRedirects *bool `json:"followRedirects,omitempty"`
	// ServerName is the name to ask for and to verify in TLS. The default is the URL's host.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=254
	ServerName string `json:"serverName,omitempty"`
	// Expect is a CEL expression over status, headers, body, json, duration and tls, which must be true.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Expect string `json:"expect,omitempty"`
}

// HTTPHeader is one of a request.
//
// +kubebuilder:validation:XValidation:rule=`has(self.value) != has(self.valueFrom)`,message="set either value or valueFrom"
// +kubebuilder:validation:XValidation:rule=`!has(self.prefix) || has(self.valueFrom)`,message="prefix is for valueFrom"
type HTTPHeader struct {
	// Name is the header's.
	//
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.-]+$`
	Name string `json:"name"`
	// Value is for what is no secret.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^[^\r\n]*$`
	Value string `json:"value,omitempty"`
	// ValueFrom reads the value, without the white space around it.
	//
	// +optional
	ValueFrom *ValueSource `json:"valueFrom,omitempty"`
	// Prefix goes before what valueFrom reads, as "Bearer " does.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[^\r\n]*$`
	Prefix string `json:"prefix,omitempty"`
}

// ValueSource is a key in the check's namespace. The kubelet gives it to the probe, and the operator never reads it.
//
// +kubebuilder:validation:XValidation:rule=`has(self.secretKeyRef) != has(self.configMapKeyRef)`,message="set either secretKeyRef or configMapKeyRef"
type ValueSource struct {
	// SecretKeyRef is a key of a Secret.
	//
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// ConfigMapKeyRef is a key of a ConfigMap.
	//
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
}

// KeyRef names a key of a Secret or ConfigMap.
type KeyRef struct {
	// Name is the object's.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// Key is one of its data.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`
	Key string `json:"key"`
}

// SecretRef names a Secret of the check's namespace.
type SecretRef struct {
	// SecretName is its name.
	//
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	SecretName string `json:"secretName"`
}

// BasicAuth names a Secret with the keys username and password, as one of type kubernetes.io/basic-auth has.
type BasicAuth struct {
	SecretRef `json:",inline"`
	// Username is used instead of the Secret's.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Username string `json:"username,omitempty"`
	// PasswordKey is read instead of the key password.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[.]?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$`
	PasswordKey string `json:"passwordKey,omitempty"`
}

// Trust says which certificates to accept, and which to present. The default is to accept the public authorities.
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
	// CABundleFrom reads such authorities from a ConfigMap or Secret. With caBundle too, both are trusted.
	//
	// +optional
	CABundleFrom *ValueSource `json:"caBundleFrom,omitempty"`
	// ClientCertificate names a Secret with the keys tls.crt and tls.key, as one of type kubernetes.io/tls has.
	//
	// +optional
	ClientCertificate *SecretRef `json:"clientCertificate,omitempty"`
}
