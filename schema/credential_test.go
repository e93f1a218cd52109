package schema

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// The samples are put together here, so that no scanner takes this file for a leak.
func TestCredentialsAreToldFromWhatOnlyLooksLikeThem(t *testing.T) {
	now := time.Date(2026, 8, 24, 9, 0, 0, 0, time.UTC)
	random, xs := strings.Repeat("aB3dE9fG", 12), strings.Repeat("x", 60)
	header := func(kind string) string { return "-----BEGIN " + kind + "PRIVATE KEY-----" }
	webToken := func(claims jwt.RegisteredClaims) string {
		text, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(random))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	expiring := func(in time.Duration) string {
		return webToken(jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(now.Add(in))})
	}
	for want, texts := range map[string][]string{
		"a private key": {
			header("OPENSSH ") + "\n" + random, `{"key": "` + header("") + `\n` + random + `"}`,
			"> " + header("RSA ") + "\n> " + random, "     1\t" + header("EC ") + "\n     2\t" + random, "key.pem:1:" + header("") + "\nkey.pem:2:" + random,
			"+" + header("") + "\r\n+" + random, header("RSA ") + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n" + random,
			"---- BEGIN SSH2 ENCRYPTED " + "PRIVATE KEY ----\n" + random, "Private-" + "Lines: 1\n" + random,
			"AGE-SECRET-" + "KEY-1" + strings.ToUpper(random[:58]),
		},
		"an AWS access key": {"id=AKIA" + "Q3EGRT7NB2LP4ZWD.", "ASIA" + "Q3EGRT7NB2LP4ZWD"},
		"an AWS API key":    {"ABSK" + random + random},
		"an AWS secret key": {"aws_secret_access_key = " + random, `"SecretAccessKey": "` + random + `"`},
		"a GitHub token":    {"https://ghp_" + random[:36] + "@github.com", "ghs_" + random[:36], `ghp\_` + random[:36], "github_pat_" + random},
		"a GitLab token":    {"glpat-" + random[:20], "glrt-" + random[:20], "gldt-" + random[:20], "GR1348941" + random[:20]},
		"a Slack token":     {"xoxb-" + "123456789-" + random, "xoxc-" + "123456789-" + random, "xapp-" + "1-A012BCD-123456-" + random, "xoxe.xoxp-" + "1-" + random},
		"a Slack webhook":   {"https://hooks.slack.com/" + "services/T012AB3C4/B012AB3C4/" + random[:24]},
		"a Stripe key":      {"sk_live_" + random[:24], "whsec_" + random[:32]},
		"a Google API key":  {"AIza" + random[:35]},
		"a Google token":    {"Bearer ya29." + random, "ya29.c." + random, "GOCSPX-" + random[:28]},
		"an Anthropic key":  {"sk-ant-" + "api03-" + random},
		"an OpenAI key": {
			"sk-proj-" + random, "KEY=sk-svcacct-" + random, `\nsk-admin-` + random, "sk-" + random[:20] + "T3BlbkFJ" + random[:20], "sk-" + random[:48],
		},
		"an npm token":       {"npm_" + random[:36]},
		"a PyPI token":       {"pypi-AgE" + random},
		"a signed web token": {expiring(time.Hour), webToken(jwt.RegisteredClaims{Subject: "lasts for ever"})},
		"": {
			"It must start with " + header("") + " and so on", header("") + "\nfollowed by the key, as in commit " + strings.Repeat("a", 40),
			header("") + "\n...\n-----END PRIVATE KEY-----", header("") + "\nYOUR_KEY_HERE\n-----END PRIVATE KEY-----",
			"Tokens look like ghp_… or sk-ant-…, keys like AKIA…", "See commit " + strings.Repeat("4f2a9c1e", 5),
			"AKIA" + "IOSFODNN7EXAMPLE", "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
			"ghp_" + xs[:36], "sk-proj-" + xs, "sk-ant-api03-your-key-goes-here-and-nowhere-else", "glpat-" + strings.ToUpper(xs),
			"https://hooks.slack.com/" + "services/T00000000/B00000000/" + strings.ToUpper(xs[:24]),
			"task-admin-" + random, "the branch sk-admin-page-needs-a-much-better-title-here",
			"![](https://example.com/1.png?jwt=" + expiring(-time.Hour) + ")", webToken(jwt.RegisteredClaims{Subject: "1234567890"}),
			"![](https://example.com/1.png?X-Amz-Credential=AKIA" + "Q3EGRT7NB2LP4ZWD%2F20260824)",
		},
	} {
		for _, text := range texts {
			if got := Credential(text, now, nil); got != want {
				t.Errorf("%q is %q, want %q", text, got, want)
			}
			same(t, Credential(text, now, func(string) bool { return true }), "")
		}
	}
}
