package expect

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestMistakesAreRefused(t *testing.T) {
	for expression, complaint := range map[string]string{
		`status ==`:                 "line 1, column 10",
		`staus == 200`:              "undeclared reference to 'staus'",
		`status == "200"`:           "no matching overload",
		`status`:                    "true or false",
		`body.matches("(")`:         "invalid matches argument",
		`duration < duration("5x")`: "invalid duration",
		`json.a.all(x, json.a.all(y, json.a.all(z, x != y || y != z)))`: "the limit is",
		`json.a.all(x, body.contains("needle"))`:                        "the limit is",
	} {
		_, err := Compile(expression)
		require.ErrorContains(t, err, complaint, expression)
	}
}

func TestAMissSaysWhatCameInstead(t *testing.T) {
	const body = "\ufeff" + `{"status": "degraded", "count": 3, "ratio": 0.5, "token": "abcdef123456", "echo": "it was s3cret", "parts": [{"up": true}, {"up": false}]}`
	r := Response{Status: 200, Body: []byte(body), Duration: 700 * time.Millisecond, Headers: map[string][]string{"Content-Type": {"text/plain"}, "Set-Cookie": {"id=1"}}}
	for expression, want := range map[string]string{
		`status == 200 && json.count == 3 && json.count > 2.5 && json.ratio < 1`:                "",
		`headers["content-type"] == headers["Content-Type"] && body.matches("degr.ded")`:        "",
		`json.parts.all(p, json.parts.exists(q, q.up == p.up)) && json.?absent.orValue(1) == 1`: "",
		`json.status == "ok" && status == 200 && duration < duration("500ms")`:                  `json.status == "ok": json.status is "degraded"; duration < duration("500ms"): duration is 700ms`,
		`status == 204 || json.count > 5`:                                                       `status == 204 || json.count > 5: status is 200, and json.count is 3`,
		`json.parts.all(p, p.up)`:                                                               `json.parts.all(p, p.up): json.parts is [{"up":true},{"up":false}]`,
		`size(json.parts) == 3`:                                                                 `size(json.parts) == 3: size(json.parts) is 2`,
		`json.absent == 1`:                                                                      `json.absent == 1: no such key: absent`,
		`json.count`:                                                                            `json.count: json.count is 3, and that is neither true nor false`,
		`json.token == "" && json.echo == "" && headers["set-cookie"] == ""`:                    `json.token == "": json.token is "***"; json.echo == "": json.echo is "it was ***"; headers["set-cookie"] == "": headers["set-cookie"] is ***`,
	} {
		require.Equal(t, want, judge(t, expression, r), expression)
	}

	r.Body = []byte("<html>")
	require.Equal(t, `json.ok: the body is not JSON: it has 6 bytes of type "text/plain"`, judge(t, "json.ok", r))
	r.Cut = true
	require.Contains(t, judge(t, "json.ok", r), "larger than 1 MiB")
	require.Contains(t, judge(t, `!body.contains("error")`, r), "larger than 1 MiB")
}

func TestALargeResponseMeetsTheCostLimit(t *testing.T) {
	text := `"` + strings.Repeat("a", 10_000) + `"`
	r := Response{Body: []byte("[" + strings.Repeat(text+",", 99) + text + "]")}
	require.Contains(t, judge(t, `json.all(x, json.all(y, x == y))`, r), "costs more than the limit")
}

func judge(t *testing.T, expression string, r Response) string {
	t.Helper()
	e, err := Compile(expression)
	require.NoError(t, err)
	var lines []string
	for _, miss := range e.Judge(r, strings.NewReplacer("s3cret", "***").Replace) {
		lines = append(lines, miss.Expected+": "+miss.Instead)
	}
	return strings.Join(lines, "; ")
}
