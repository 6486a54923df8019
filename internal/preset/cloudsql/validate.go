package cloudsql

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// The project may be domain:project. The other characters would make the argument a flag, a query or a reference.
var connectionName = regexp.MustCompile(`^[^-:?$\s][^:?$\s]*(:[^:?$\s]+){2,3}$`)

type validator struct {
	errs    field.ErrorList
	ports   sets.Set[int32]
	sockets sets.Set[string]
}

func (v *validator) add(err *field.Error) { v.errs = append(v.errs, err) }

// Validate finds what the proxy would refuse or ignore. The names of variables, and the container, are the caller's.
func Validate(spec *v1.CloudSQL, at *field.Path) field.ErrorList {
	v := validator{ports: sets.New[int32](), sockets: sets.New[string]()}
	if len(spec.Instances) == 0 && Generated(spec) {
		v.add(field.Required(at.Child("instances"), "give at least one"))
	}
	for i, instance := range spec.Instances {
		v.instance(instance, at.Child("instances").Index(i))
	}
	v.settings(settingsOf(spec), at.Child("authProxyContainer"))
	return v.errs
}

func (v *validator) port(port *int32, at *field.Path) {
	switch {
	case port == nil:
		return
	case len(validation.IsValidPortNum(int(*port))) > 0:
		v.add(field.Invalid(at, *port, validation.InclusiveRangeError(1, 65535)))
	case v.ports.Has(*port):
		v.add(field.Duplicate(at, *port))
	}
	v.ports.Insert(*port)
}

func (v *validator) instance(instance v1.CloudSQLInstance, at *field.Path) {
	name := instance.ConnectionString
	if isDNS := strings.Contains(name, ".") && len(validation.IsDNS1123Subdomain(name)) == 0; !isDNS && !connectionName.MatchString(name) {
		v.add(field.Invalid(at.Child("connectionString"), name, "must be project:region:instance or a DNS name"))
	}
	if ptr.Deref(instance.PrivateIP, false) && ptr.Deref(instance.PSC, false) {
		v.add(field.Forbidden(at.Child("psc"), "the proxy takes privateIP or psc, not both"))
	}
	v.port(instance.Port, at.Child("port"))

	socket, socketAt := path.Clean(instance.UnixSocketPath), at.Child("unixSocketPath")
	switch tcp := instance.Port != nil || instance.PortEnvName != ""; {
	case instance.UnixSocketPath == "" && instance.UnixSocketPathEnvName != "":
		v.add(field.Required(socketAt, "unixSocketPathEnvName needs it"))
	case instance.UnixSocketPath == "" && !tcp:
		v.add(field.Required(at, "give port, portEnvName or unixSocketPath"))
	case instance.UnixSocketPath == "":
	case tcp || instance.HostEnvName != "":
		v.add(field.Forbidden(socketAt, "cannot go with port, portEnvName or hostEnvName"))
	case !path.IsAbs(socket) || socketFolder(instance) == "/":
		v.add(field.Invalid(socketAt, instance.UnixSocketPath, "must be an absolute path within a folder, such as /cloudsql/db"))
	case v.sockets.Has(socket):
		v.add(field.Duplicate(socketAt, instance.UnixSocketPath))
	}
	v.sockets.Insert(socket)
}

func (v *validator) settings(settings v1.AuthProxyContainer, at *field.Path) {
	v.port(ptr.Deref(settings.Telemetry, v1.ProxyTelemetry{}).HTTPPort, at.Child("telemetry", "httpPort"))
	admin := ptr.Deref(settings.AdminServer, v1.ProxyAdminServer{})
	v.port(admin.Port, at.Child("adminServer", "port"))
	for i, api := range admin.EnableAPIs {
		if api != "Debug" && api != "QuitQuitQuit" {
			v.add(field.NotSupported(at.Child("adminServer", "enableAPIs").Index(i), api, []string{"Debug", "QuitQuitQuit"}))
		}
	}
	if strategy := settings.RefreshStrategy; strategy != "" && strategy != "background" && strategy != "lazy" {
		v.add(field.NotSupported(at.Child("refreshStrategy"), strategy, []string{"background", "lazy"}))
	}
	if endpoint := settings.SQLAdminAPIEndpoint; endpoint != "" {
		if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" {
			v.add(field.Invalid(at.Child("sqlAdminAPIEndpoint"), endpoint, "must be a URL"))
		}
	}
	for i, account := range ptr.Deref(settings.Authentication, v1.ProxyAuthentication{}).ImpersonationChain {
		if account == "" || strings.ContainsAny(account, ", ") {
			v.add(field.Invalid(at.Child("authentication", "impersonationChain").Index(i), account, "must be one service account"))
		}
	}
	notNegative := func(name string, value int64) {
		if value < 0 {
			v.add(field.Invalid(at.Child(name), value, "must not be negative"))
		}
	}
	notNegative("maxConnections", settings.MaxConnections)
	notNegative("maxSigtermDelay", settings.MaxSigtermDelay)
	notNegative("minSigtermDelay", settings.MinSigtermDelay)
}

// Advise warns of settings that will not do what they say.
func Advise(spec *v1.CloudSQL) []string {
	settings := settingsOf(spec)
	if !Generated(spec) {
		return []string{"cloudSQL.authProxyContainer.container is used as written, so instances and the proxy's other settings have no effect"}
	}
	if delay := settings.MinSigtermDelay + settings.MaxSigtermDelay; delay > corev1.DefaultTerminationGracePeriodSeconds {
		return []string{fmt.Sprintf("the proxy may take %d seconds to stop, so the pods need a terminationGracePeriodSeconds of at least that", delay)}
	}
	return nil
}
