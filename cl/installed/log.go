package installed

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/trefoil-cl/trefoil/internal/compiler"
)

// numbered returns source that diagnostics will place rightly, whatever comes before it.
func numbered(s compiler.Source) string {
	name := "<source>"
	if s.Name != "" {
		name = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ").Replace(s.Name)
	}
	return "#line 1 \"" + name + "\"\n" + strings.TrimPrefix(s.Text, "\ufeff") + "\n"
}

var (
	lineDirective = regexp.MustCompile(`^\s*#\s*line\s+(\d+)(?:\s+"(.*)")?`)
	// NVIDIA's compiler ignores #line, and warns of every kernel that it might be inlined.
	rawPosition = regexp.MustCompile(`(?m)^<kernel>:\d+`)
	noise       = regexp.MustCompile(`(?m)^.*is a kernel, so overriding noinline attribute.*\n?`)
)

// tidyLog gives a driver's log the positions that the #line directives of text ask for.
func tidyLog(log, text string) string {
	if log = strings.TrimSpace(noise.ReplaceAllString(log, "")); log == "" {
		return ""
	}
	var positions []string
	if rawPosition.MatchString(log) {
		file, number := "<options>", 1
		for line := range strings.Lines(text) {
			positions = append(positions, fmt.Sprintf("%s:%d", file, number))
			number++
			if m := lineDirective.FindStringSubmatch(line); m != nil {
				if number = orZero(strconv.Atoi(m[1])); m[2] != "" {
					file = strings.ReplaceAll(m[2], `\\`, `\`)
				}
			}
		}
	}
	return rawPosition.ReplaceAllStringFunc(log, func(raw string) string {
		if line := orZero(strconv.Atoi(strings.TrimPrefix(raw, "<kernel>:"))); line >= 1 && line <= len(positions) {
			return positions[line-1]
		}
		return raw
	}) + "\n"
}
