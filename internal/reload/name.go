package reload

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Name returns that of a workload's Reload, such as deployment-web.
func Name(kind, workload string) string {
	name := strings.ToLower(kind) + "-" + workload
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return fmt.Sprintf("%s-%.8x", strings.TrimRight(name[:200], ".-"), sha256.Sum256([]byte(name)))
}
