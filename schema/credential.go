package schema

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// credentialKind is a kind of secret that its own form gives away. The list is short on
// purpose: a false alarm stops an agent, so passwords and random-looking text are not on it.
type credentialKind struct {
	name string
	// signs are texts of which every match has one. They spare most writes compiling the pattern.
	signs []string
	// pattern has the part that is secret as its one group that matches.
	pattern func() *regexp.Regexp
}

func kindOf(name, signs, pattern string) credentialKind {
	return credentialKind{name, strings.Fields(signs), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	// start keeps a prefix from matching inside a word, as "sk-" would in "task-". An escaped line end or space may come before it.
	start = `(?:\b|_|\\[nrt]|%[0-9A-F]{2})`
	// keyHeader begins a private key. Its lines may be quoted, numbered, or escaped as in JSON.
	keyHeader = `BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}`
)

var credentialKinds = []credentialKind{
	kindOf("a private key", "PRIVATE", keyHeader+`(?s:.{0,300}?)([A-Za-z0-9+/]{20,}?[A-Z0-9][A-Za-z0-9+/]{19,})`),
	kindOf("a private key", "PRIVATE", keyHeader+`(?:\s|\\[rn])*(?:([\w+/]{20,})|([\w+/]{4,})=*(?:\s|\\[rn])+-----END)`),
	kindOf("a private key", "Private-Lines:", `Private-Lines: \d+(?s:.{1,20}?)([A-Za-z0-9+/]{40,})`),
	kindOf("a private key", "AGE-SECRET-KEY-1", `AGE-SECRET-KEY-1([A-Z0-9]{58})`),
	kindOf("an AWS API key", "ABSK", `ABSK([A-Za-z0-9+/]{100,})`),
	kindOf("an AWS access key", "AKIA ASIA", `(?:X-Amz-Credential=|AWSAccessKeyId=)\w+|`+start+`(?:AKIA([A-Z0-9]{16})|ASIA([A-Z2-7]{16}))\b`),
	kindOf("an AWS secret key", "ccess CCESS", `(?i:secret[_ -]?access[_ -]?key)\W{1,12}([A-Za-z0-9/+]{40})`),
	kindOf("a GitHub token", "ghp gho ghu ghs ghr github_pat_", `gh[pousr]\\?_([A-Za-z0-9]{36,})|github_pat_(\w{40,})`),
	kindOf("a GitLab token", "glpat- glrt glptt- gldt- glft- glsoat- gloas- glcbt- glimt- glffct- glagent- GR1348941",
		`(?:gl(?:pat|rtr?|ptt|dt|ft|soat|oas|cbt|imt|ffct|agent)-|GR1348941)([\w-]{20,})`),
	kindOf("a Slack token", "xox xapp-", `(?:xox[abceoprs]|xapp)-\d+-([\w-]{10,})`),
	kindOf("a Slack webhook", "hooks.slack", `hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]+/)+([A-Za-z0-9]{16,})`),
	kindOf("a Stripe key", "k_live_ k_prod_ whsec_", `(?:[sr]k_(?:live|prod)_|whsec_)([A-Za-z0-9]{16,})`),
	kindOf("a Google API key", "AIza", `AIza([\w-]{35})`),
	kindOf("a Google token", "ya29. GOCSPX- 1//0", `ya29\.(?:[a-z]\.)?([\w-]{20,})|GOCSPX-([\w-]{24,})|`+start+`1//0([\w-]{40,})`),
	kindOf("an Anthropic key", "sk-ant-", start+`sk-ant-([\w-]{30,})`),
	kindOf("an OpenAI key", "sk-", start+`sk-(?:(?:proj|svcacct|service|admin|None)-([\w-]{30,})|([A-Za-z0-9]{48,}))`),
	kindOf("an npm token", "npm_", `npm_([A-Za-z0-9]{36})`),
	kindOf("a PyPI token", "pypi-AgE", `pypi-AgE([\w-]{40,})`),
	kindOf("a signed web token", "eyJ", `(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})`),
}

// Credential names the kind of an unmistakable credential in text, such as "a private key", or returns "".
// It passes over placeholders, web tokens that have expired by now, and those for which known, which may be nil, holds.
func Credential(text string, now time.Time, known func(credential string) bool) string {
	for _, kind := range credentialKinds {
		if !slices.ContainsFunc(kind.signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			continue
		}
		for _, groups := range kind.pattern().FindAllStringSubmatch(text, -1) {
			// A match without a group is one that the pattern excuses, such as the key's id in a signed address.
			secret := strings.Join(groups[1:], "")
			if secret != "" && !placeholder().MatchString(secret) && !isSpentToken(secret, now) && (known == nil || !known(secret)) {
				return kind.name
			}
		}
	}
	return ""
}

// placeholder finds what documentation has where the secret would be, and what chance would all but never give:
// a run of fillers, a word such as EXAMPLE, or nothing but short words.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`x{8}|X{8}|0{16}$|EXAMPLE|(?i:placeholder|redacted|changeme|(?:^|[_-])(?:your|example|dummy)[_-])|^(?:[a-z]{1,14}[_-])+[a-z]{1,14}$`)
})

// isSpentToken reports whether text is a web token that has expired, or the one that documentation copies from jwt.io.
func isSpentToken(text string, now time.Time) bool {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(text, &claims); err != nil {
		return false
	}
	return claims.ExpiresAt != nil && claims.ExpiresAt.Before(now) || claims.Subject == "1234567890"
}
