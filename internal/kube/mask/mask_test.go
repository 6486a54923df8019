package mask

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// In the tables, a credential is between « and ».
var planted = regexp.MustCompile(`(?s)«(.*?)»`)

func plain(marked string) string  { return planted.ReplaceAllString(marked, "$1") }
func hidden(marked string) string { return planted.ReplaceAllString(marked, Mark) }

var keyLine = strings.Repeat("MIIEvQ1b", 8)

func TestCredentialsAreHiddenAndTheRestStays(t *testing.T) {
	for _, marked := range []string{
		"postgres://app:«hunter2»@db.shop:5432/orders?sslmode=disable",
		"redis://:«p@ss»@cache:6379, amqp://a:«b/c+d»@mq:5672,amqp://a:«e»@mq2",
		"https://«0123456789abcdef0123456789abcdef»@errors.example.com/7",
		"dsn=root:«hun:ter»@tcp(mysql:3306)/shop",
		"connecting to app:«hunter2»@db:5432",
		"jdbc:oracle:thin:scott/«tiger»@db:1521/x",
		"jdbc:mysql://db:3306/shop?user=app&password=«hunter2»&useSSL=false",
		"Server=db,1433;User Id=sa;Password=«a;b,c!»;Initial Catalog=shop",
		"host=db port=5432 user=app password=«hunter» dbname=shop",
		"GET /v1/items?api_key=«abc»&page=2 HTTP/1.1",
		"DB_PASSWORD=«hunter»\nDB_HOST=db\nexport STRIPE_KEY='«a b»'\nPGPASSWORD=«x» psql",
		"-Dspring.datasource.password=«hunter» --client-secret «abc» --port 80",
		`{"user":"app","password":"«a\"b c»","host":"db","accessToken": "«abc»", "pin_password": «1234»}`,
		`{"msg":"config {\"password\":\"«hunter»\",\"host\":\"db\"}"}`,
		`{"dsn":"password=«hunter»","host":"db"}`,
		`{'password': '«hunter»', :api_key => "«abc»"}`,
		"db:\n  host: db\n  password: «two words»\r\n  token: \"«abc»\"\n  secret: |\n    «one»\n    «two»\n  port: 5432",
		"[db]\npassword = «two words»\nhost = db",
		"- name: DB_PASSWORD\n  value: «hunter»\n- name: DB_HOST\n  value: db",
		`[{"name":"API_TOKEN","value":"«abc»"},{"name":"PORT","value":"80"}]`,
		"Config{User:app Password:«hunter2» Host:db}",
		"logging in with password: «hunter»",
		"Using generated security password: «8e557245-73e2-4286-969a-ff57fe326336»",
		"refreshed token: «a8Fk2LqP0z» for app",
		"Authorization: Bearer «abc»", `"Authorization":["Basic «YTpi»"]`, "sent Bearer «a8Fk2LqP0z» to api:443",
		"X-Api-Key: «abc»", "Cookie: «session=abc; theme=dark»",
		"bad jwt «eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln» from 10.0.0.1",
		"-----BEGIN RSA PRIVATE" + " KEY-----\n«" + keyLine + "\nabc=»\n-----END RSA PRIVATE KEY-----\nnext",
		`"-----BEGIN PRIVATE` + ` KEY-----\n«` + keyLine + `»`, "«" + keyLine + "»",
		"id «AKIA" + strings.Repeat("A1", 8) + "» and «ghp_" + strings.Repeat("a1", 18) + "» and «sk-" + strings.Repeat("aB1", 8) + "»",
		"https://hooks.slack.com/services/«T0/B0/abc»",
		"mysql -h db -uroot -p«hunter» -e 'select 1'", "redis-cli -h cache -a «hunter» ping", "curl -u app:«hunter» http://api",
		"CREATE USER app IDENTIFIED BY '«hunter»';", "requirepass «hunter»", "<user>app</user><password>«hunter»</password>",
	} {
		assert.Equal(t, hidden(marked), Text(plain(marked)))
		assert.Equal(t, hidden(marked), Text(hidden(marked)), "masking twice")
	}
}

func TestWhatADiagnosisNeedsIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		`FATAL: password authentication failed for user "x"`,
		"Access denied for user 'app'@'10.0.0.7' (using password: YES)",
		`secret "db" not found`, `secret "db-password": not found`, `couldn't find key password in Secret shop/db`,
		`MountVolume.SetUp failed for volume "token" : secret "db-token" not found`,
		`MountVolume.SetUp failed for volume "api-token" : failed to fetch token: serviceaccounts "app" not found`,
		"failed to get token: connection refused", "cannot read secret: shop/db-1", "bad credentials: AccessDenied: try again",
		`cannot get token: Post "https://auth:8443/token": dial tcp 10.0.0.1:8443: i/o timeout`,
		"dial tcp token:8080: connect: connection refused", "lookup auth: no such host", "http://secret-store:8200/v1/token: 403",
		"open /var/run/secrets/kubernetes.io/serviceaccount/token: permission denied", "open /etc/db/password: EACCES",
		"NOAUTH Authentication required.", "WRONGPASS invalid username-password pair", "invalid password: must be longer",
		"invalid bearer token", "Basic authentication is required", "flag --password is required", "Authorization: Bearer token missing",
		"--token-file=/etc/token --tls-private-key-file=/etc/tls/key.pem --secret-name=db --enable-bootstrap-token-auth=true",
		"password=$(DB_PASSWORD) token=${TOKEN} secret= PWD=/home/app", "postgres://app:$(PASSWORD)@db:5432",
		"http://api:8080/users?mail=a@example.com", "ssh://git@example.com:22/repo", "http://[::1]:80/a@b",
		"nginx:1.27@sha256:" + strings.Repeat("0a", 32), "docker-pullable://nginx:1.27@sha256:0a", strings.Repeat("0a", 32),
		`{"key":"node-role","secretName":"db","secretKeyRef":{"name":"db","key":"password"},"secret":{"secretName":"x"}}`,
		"arn:aws:secretsmanager:eu-west-1:1:secret:db-a1B2c3", "proxy_pass http://web:80;", "tests passed=12 bypass=cache",
		"pod task-runner-with-a-long-name-5d9f7 on disk-pressure-node-0123456789", "mysql -h db --port=3306 -p",
	} {
		assert.Equal(t, text, Text(text))
	}
}

func TestAVariableIsHiddenByItsNameOrItsForm(t *testing.T) {
	for _, marked := range []string{
		"DB_PASSWORD=«two words»", "dbPass=«1234»", "MYSQL_PWD=«x»", "GITHUB_TOKEN=«x»", "AWS_SECRET_ACCESS_KEY=«/aB+c»", "STRIPE_KEY=«x»",
		"SECRET_KEY_BASE=«x»", "PASSWORD_2=«x»", "VAULT_SECRET_ID=«x»", "PROXY_PASSWORD=«x»", "tls.key=«x»", "APIKey=«x»", "DATABASE_URL=mysql://a:«x»@db/shop",
		"DB_HOST=db", "DB_USER=app", "PASSWORD_FILE=/pw", "TOKEN_URL=http://auth/token", "AUTH=auth:8080", "TOKEN_VALIDATOR=tokens:80",
		"AUTH_SERVICE_ADDR=auth", "SECRET_NAME=db", "DB_PASSWORD=", "DB_PASSWORD=$(OTHER)", "ALLOW_EMPTY_PASSWORD=yes", "CACHE_KEY=v1",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/key.json", "KEYCLOAK=sso", "MAX_TOKENS=4096",
	} {
		name, value, _ := strings.Cut(marked, "=")
		assert.Equal(t, hidden(value), Variable(name, plain(value)), name)
	}
}

func TestAnArgumentIsHiddenByTheOnesBeforeIt(t *testing.T) {
	for _, marked := range []string{
		"app|--password|«two words»|--host|db|--token=«a b»|--secret|--verbose",
		"redis-server|--requirepass|«x»", "redis-cli|-a|«x»|ping", "mysqladmin|ping|-p«x»", "sh|-c|PGPASSWORD=«x» psql -p 5432",
	} {
		assert.Equal(t, strings.Split(hidden(marked), "|"), Arguments(strings.Split(plain(marked), "|")))
	}
	assert.Empty(t, Arguments(nil))
}
