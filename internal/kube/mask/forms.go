package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A form is a way of writing a credential. The credential is the last group of the pattern that matched.
type form struct {
	// The pattern is only tried on a text that has one of the hints, in any case. Without hints it is always tried.
	hints   []string
	pattern func() *regexp.Regexp
	// applies is given the match and its groups. Nil stands for always.
	applies func(groups []string) bool
}

// lazy spares a process that masks nothing the half megabyte that the patterns of this package take.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func newForm(hints, pattern string, applies func([]string) bool) form {
	return form{strings.Fields(hints), lazy(pattern), applies}
}

const (
	privateKey = `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`
	lineBreak  = `(?:\s|\\+[rn])`
	argument   = `('[^']*'|"[^"]*"|[^\s\x00'"-][^\s\x00]*)`
)

var multilineForms = []form{
	newForm("private", privateKey+lineBreak+`*((?s:.*?))`+lineBreak+`*-----END `, nil),
	newForm("private", privateKey+lineBreak+`*((?:`+lineBreak+`*[A-Za-z0-9+/=]{20,})+)`, nil),
	// A variable as Kubernetes writes it, in JSON or YAML.
	newForm("value", `\b[Nn]ame\\*"?: *\\*["']?([\w.-]+)\\*["']?,?`+lineBreak+`*\\*"?[Vv]alue\\*"?: *(?:\\+"(.*?)\\+"|"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s,}|>][^\n,}]*))`, isNamedSecret),
}

var commandForms = []form{
	newForm("mysql mariadb", `\b(?:mysql|mariadb)[\w-]* [^|;&\n]*?[ \x00]-p`+argument, hasValue),
	newForm("redis-cli valkey-cli", `-cli (?:[^|;&\n]*? )?\x00?-a \x00?`+argument, hasValue),
	newForm("login sshpass mongo", `\b(?:(?:docker|podman|registry) \x00?login|sshpass|mongo\w*) (?:[^|;&\n]*? )?\x00?-p \x00?`+argument, hasValue),
	newForm("curl", `\bcurl (?:[^|;&\n]*? )?\x00?(?:-u|--user) \x00?["']?[^\s:]+:([^\s"']+)`, hasValue),
}

var lineForms = slices.Concat(commandForms, []form{
	// A password in a URL should have its @ and / escaped, and often has not.
	newForm("@", `://[^\s:/"'\[]*:([^\s/"']+)@(?:sha256:)?`, isURLPassword),
	newForm("@", `://[^\s:/@"'\[]*:([^\s@"']+)@(?:sha256:)?`, isURLPassword),
	newForm("@", `://([\w-]{20,})(?::|:x-oauth-basic|:\*\*\*)?@`, isRandom),
	newForm("@", `(?:^|[\s="'])[\w.-]+:([^\s/"'][^\s"']*)@(?:tcp|unix)\(`, hasValue),
	newForm("@", `(?:^|[\s="'])[\w.-]+:([^\s/@"']+)@(?:sha256:|[\w.-]+:\d+\b)`, isURLPassword),
	newForm("jdbc:oracle", `jdbc:oracle:\w+:\w+/([^\s@]+)@`, hasValue),
	newForm("authorization", `(?i)authorization\\*["']?\s*[:=]\s*\[?\\*["']?(?:bearer|basic|token|digest|negotiate|apikey) +([^\s"'\\\],]+)`, isNoProse),
	newForm("authorization", `(?i)authorization\\*["']?\s*[:=]\s*\[?\\*["']?([\w.~+/=-]{16,})`, isRandom),
	newForm("bearer basic", `(?i)\b(?:bearer|basic) +([\w.~+/-]{8,}=*)`, isRandom),
	newForm("cookie:", `(?i)\bcookie: *([\w.-]+=[^"'\\]+)`, nil),
	newForm("eyj", `\b(eyJ[\w-]{5,}\.[\w-]{5,}(?:\.[\w-]*)+)`, nil),
	newForm("akia asia aiza ya29. ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox _live_ _test_ whsec_ hvs. npm_ sg. hf_ dckr_pat_",
		`\b((?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:AIza|ya29\.|github_pat_|glpat-|hvs\.|dckr_pat_)[\w-]{20,}|(?:gh[pousr]|npm|hf|whsec)_[A-Za-z0-9]{20,}|`+
			`xox[abeprs]-[\w-]{10,}|[sr]k_(?:live|test)_\w{10,}|SG\.[\w-]{16,}\.[\w-]{16,})`, nil),
	newForm("sk-", `(?:^|[^\w-])(sk-[\w-]{20,})`, isMixedCase),
	newForm("hooks.slack.com /api/webhooks/", `(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]+)`, nil),
	newForm("$2 $apr1$ $5$ $6$", `(\$(?:2[aby]|apr1|5|6)\$[\w./$]{20,})`, nil),
	newForm("identified password", `(?:(?i:identified (?:with \w+ )?by|with (?:encrypted )?password)|\bPASSWORD) +'([^']+)'`, hasValue),
	newForm("requirepass masterauth", `^\s*(?:requirepass|masterauth) +(\S+)`, hasValue),
	// A name and a value with only space between them, as in the files of Fluent Bit, nginx and curl.
	newForm("passwd password key token secret", `^\s*(?:\w+_header +)?([\w.-]+)[ \t]+([^\s;=:][^\s;]*);?\s*$`, func(groups []string) bool {
		return secrecyOf(groups[1]) > perhaps && isNamedSecret(groups) && isRandom(groups)
	}),
	newForm("login", `\blogin +\S+ +password +(\S+)`, isRandom),
	newForm("define(", `define\( *['"]([\w.-]+)['"] *, *['"]([^'"]+)`, isNamedSecret),
	newForm("value=", `\b(?:key|name)="([\w.:-]+)" +value="([^"]+)`, isNamedSecret),
	newForm("routing_key honeycomb-team", `(?:routing_key: *["']?|honeycomb-team=)([\w-]+)`, isRandom),
	newForm("</", `<([\w.-]+)>([^<]+)</`, isNamedSecret),
	// A line of a private key, seen without its first line.
	newForm("", `^\s*([A-Za-z0-9+/]{60,76}={0,2})$`, isMixedCase),
})

func hideForms(text string, forms []form) string {
	lower := strings.ToLower(text)
	for _, f := range forms {
		if len(f.hints) == 0 || containsAny(lower, f.hints) {
			text = f.hide(text)
		}
	}
	return text
}

func (f form) hide(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
		var groups []string
		var start, end int
		for group := range slices.Chunk(match, 2) {
			if group[0] >= 0 {
				start, end = group[0], group[1]
				groups = append(groups, text[start:end])
			}
		}
		if f.applies == nil || f.applies(groups) {
			out.WriteString(text[done:start] + Mark)
			done = end
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func credential(groups []string) string { return groups[len(groups)-1] }

func hasValue(groups []string) bool {
	return !noValue().MatchString(strings.Trim(credential(groups), `"'`))
}

func isNamedSecret(groups []string) bool { return secrecyOf(groups[1]).hides(credential(groups)) }

var portAndRest = lazy(`^\d{1,5}[/?,;]`)

// isURLPassword tells a password from the port of a URL that has an @ further on, and from an image's tag.
func isURLPassword(groups []string) bool {
	return hasValue(groups) && !portAndRest().MatchString(credential(groups)) && !strings.HasSuffix(groups[0], "@sha256:")
}

func isNoProse(groups []string) bool { return hasValue(groups) && !isProse(credential(groups)) }

func isRandom(groups []string) bool { return looksRandom(credential(groups)) }

func isMixedCase(groups []string) bool {
	c := credential(groups)
	return strings.ContainsFunc(c, unicode.IsUpper) && strings.ContainsFunc(c, unicode.IsLower) && !strings.HasPrefix(c, "/")
}

var words = lazy(`^(?:[A-Za-z]?[a-z]{2,}|[A-Z]+|[a-z])(?:[-_./ ]?(?:[A-Z][a-z]{2,})|[-_./ ](?:[a-z]+|[A-Z]+))*[.:]?$`)

// looksRandom is false for words, also when they are joined as in AccessDenied or invalid_grant.
func looksRandom(value string) bool { return len(value) >= 6 && !words().MatchString(value) }
