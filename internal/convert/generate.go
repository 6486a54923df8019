package convert

import (
	"crypto/rand"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	// An expression has parts such as [a-z0-9]{8} or [\w]{8}, among plain text.
	randomPart = regexp.MustCompile(`\[([^\]]+)\]\{(\d+)\}`)
	classPart  = regexp.MustCompile(`\\[wdaA]|[!-~]-[!-~]|[!-~]`)
	classes    = map[string]string{
		`\w`: letters + digits + "_", `\d`: digits, `\a`: letters + digits, `\A`: "~!@#$%^&*()-_+={}[]\\|<,>.?/\"';:`",
	}
)

const (
	letters      = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits       = "0123456789"
	maxGenerated = 255
)

// generate makes a value of the form that a Template's parameter asks for. Most are passwords.
func generate(expression string) (value string, err error) {
	value = randomPart.ReplaceAllStringFunc(expression, func(part string) string {
		match := randomPart.FindStringSubmatch(part)
		alphabet := []rune(classPart.ReplaceAllStringFunc(match[1], spellOut))
		length, _ := strconv.Atoi(match[2])
		if length < 1 || length > maxGenerated || len(alphabet) == 0 {
			err = fmt.Errorf("%s must have some characters, and a length from 1 to %d", part, maxGenerated)
			return ""
		}
		var out strings.Builder
		for range length {
			// The system's source does not fail.
			at, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
			out.WriteRune(alphabet[at.Int64()])
		}
		return out.String()
	})
	return value, err
}

func spellOut(part string) string {
	if class, named := classes[part]; named {
		return class
	}
	var out strings.Builder
	for c := part[0]; c <= part[len(part)-1]; c++ {
		out.WriteByte(c)
	}
	return out.String()
}
