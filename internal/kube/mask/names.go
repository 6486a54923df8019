package mask

import (
	"slices"
	"strings"
)

// secrecy is what a name says of its value.
type secrecy int

const (
	public secrecy = iota
	// perhaps is for a name such as TOKEN_VALIDATOR or AUTH, which may as well hold an address or a number.
	perhaps
	// token is for words that errors also use, as in "cannot get token: timeout".
	token
	password
)

var (
	// nameHints has a part of every name that is not public, and spares most text the regular expressions.
	nameHints = []string{"pass", "pw", "secret", "token", "key", "cred", "auth", "salt", "sig", "cookie"}

	capitalised  = lazy(`[A-Z][a-z]{2}`)
	word         = lazy(`[A-Z]?[a-z]+|[A-Z]+`)
	passwordWord = lazy(`(password|passwd|passphrase|pwd)s?$|^(db|require|store|key|user|admin|root)?pass$|^pw$`)
	tokenWord    = lazy(`(secret|token|credentials?)$|^creds$|^(api|access|secret|private|master|license|account|auth)keys?$|^masterauth$`)
	keyPurpose   = lazy(`^(api|access|secret|private|signing|encryption|master|license|account|app|auth|client|shared|session|hmac|jwt|ssh|tls|subscription)$`)
	publicKey    = lazy(`^(public|pub|partition|primary|cache|routing|sort|label|annotation|topology|taint|object|lock)$`)

	// A name that ends in one of these is about a credential, and does not hold one.
	about = strings.Fields(`file files filename path dir directory location name names namespace ref url uri endpoint addr address
		host hostname port server service svc proto user username id arn type kind mode method provider store backend class format
		header field prefix issuer audience enabled disabled required policy ttl timeout expiry expiration lifetime seconds interval
		length size count limit version algorithm encryption encoder selector stdin error err status reason`)

	noValue   = lazy(`^(?i:|true|false|yes|no|on|off|null|nil|none|<nil>|<none>|\*+|\*\*\*\d+|\[\]|\{\})$|^\$(\(\w+\)|\{[\w.-]+\}|[A-Z_]+)$|^\{\{.*\}\}$`)
	filePath  = lazy(`^\.?(/[a-z0-9._-]+){2,}/?$`)
	reachable = lazy(`^\w+://|^[\w.-]+:\d{1,5}$|^[a-z0-9.-]+\.(svc|local)$|^\d{1,5}[a-z]{0,2}$`)
)

// passwordFiles hold little else.
var passwordFiles = []string{".pgpass", "pgpass", "userlist.txt", ".htpasswd", "htpasswd"}

func secrecyOf(name string) secrecy {
	if slices.Contains(passwordFiles, name) {
		return password
	}
	if !containsAny(strings.ToLower(name), nameHints) {
		return public
	}
	words := word().FindAllString(capitalised().ReplaceAllString(name, " $0"), -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	if len(words) == 0 || slices.Contains(about, words[len(words)-1]) && !strings.HasSuffix(strings.Join(words, ""), "secretid") {
		return public
	}
	last := len(words) - 1
	switch {
	case passwordWord().MatchString(words[last]) && !slices.Contains(words, "proxy"), strings.HasSuffix(words[last], "password"):
		return password
	case isTokenAt(words, last):
		return token
	case slices.Contains([]string{"auth", "salt", "sig", "signature", "cookie", "pass", "secrets", "tokens"}, words[last]):
		return perhaps
	// Variables are named for a product, as STRIPE_KEY is. Elsewhere most keys are those of a map.
	case words[last] == "key" && last > 0 && name == strings.ToUpper(name) && !publicKey().MatchString(words[last-1]):
		return perhaps
	}
	for i := range words {
		if passwordWord().MatchString(words[i]) || isTokenAt(words, i) {
			return perhaps
		}
	}
	return public
}

func isTokenAt(words []string, i int) bool {
	return tokenWord().MatchString(words[i]) || i > 0 && strings.TrimSuffix(words[i], "s") == "key" && keyPurpose().MatchString(words[i-1])
}

// hides leaves what only says where the credential is, or that there is none.
func (s secrecy) hides(value string) bool {
	value = strings.TrimSpace(value)
	return s != public && !noValue().MatchString(value) && !filePath().MatchString(value) && (s != perhaps || !reachable().MatchString(value))
}
