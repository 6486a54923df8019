package doctor

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// chartRoles has the roles that the chart makes by default. make generate writes it.
//
//go:embed zz_roles.yaml
var chartRoles string

// jobsOf has the roles that are bound to the operator, each with the jobs that must be on for that.
var jobsOf = map[string][]string{
	"podsteward": nil, "podsteward-operator": nil,
	"podsteward-presets": {"presets"}, "podsteward-repair": {"presets", "repair"}, "podsteward-reload": {"presets", "repair", "reload"},
	"podsteward-diagnosis": {"diagnosis"}, "podsteward-checks": {"checks"}, "podsteward-hooks": {"hooks"},
	"podsteward-owner-guard": {"owner-guard"}, "podsteward-retention": {"retention"},
}

// A right is one that a role gives.
type right struct {
	role string
	authorizationv1.ResourceAttributes
}

func (r right) String() string {
	return strings.TrimSuffix(r.Verb+" "+schema.GroupResource{Group: r.Group, Resource: r.Resource}.String()+"/"+r.Subresource, "/")
}

type rights struct{ granted, denied []right }

// neededRights are those of the jobs that are on. What values add to a role is left out.
func (i *Installation) neededRights() (needed []right, err error) {
	for document := range strings.SplitSeq(chartRoles, "---\n") {
		var role rbacv1.Role
		if err := yaml.Unmarshal([]byte(document), &role); err != nil {
			return nil, err
		}
		jobs, bound := jobsOf[role.Name]
		if !bound || !i.runs(jobs...) || (role.Name == "podsteward-repair" && i.flag("repair-dry-run") == "true") {
			continue
		}
		if role.Namespace != "" {
			role.Namespace = i.Namespace
		}
		for _, rule := range role.Rules {
			needed = append(needed, rightsOf(&role, rule)...)
		}
	}
	return needed, nil
}

func rightsOf(role *rbacv1.Role, rule rbacv1.PolicyRule) (all []right) {
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, group := range rule.APIGroups {
		for _, path := range rule.Resources {
			resource, subresource, _ := strings.Cut(path, "/")
			for _, name := range names {
				for _, verb := range rule.Verbs {
					all = append(all, right{role.Kind + " " + role.Name, authorizationv1.ResourceAttributes{
						Namespace: role.Namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource, Name: name,
					}})
				}
			}
		}
	}
	return all
}

func (i *Installation) checkRights() Finding {
	denied := i.rights.value.denied
	if len(denied) == 0 {
		return Finding{Result: OK, Message: fmt.Sprintf("the operator has all %d that its jobs need", len(i.rights.value.granted))}
	}
	var what, roles []string
	for _, r := range denied {
		what, roles = append(what, r.String()), append(roles, r.role)
	}
	roles = slices.Compact(roles)
	f := Finding{Result: Failed, Message: "the operator may not " + text.Some(what, 5), Fix: "restore the " + text.Some(roles, 4) + ", with the bindings: " + restore}
	if !sameVersion(i.chartVersion(), i.version) {
		f.Result, f.Message = Warning, f.Message+"; but it is of another version than this command, and may have no need to"
	}
	return f
}
