package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The environment variables that control a traced program.
const (
	PathVariable    = "TREFOIL_TRACE"
	CallsVariable   = "TREFOIL_TRACE_CALLS"
	CaptureVariable = "TREFOIL_TRACE_CAPTURE"
)

// rank is the process's place in an MPI job, or -1.
func rank() int {
	for _, name := range []string{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"} {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n >= 0 {
			return n
		}
	}
	return -1
}

// Ranked adds the process's MPI rank to a path, if it has one and the path lacks it.
func Ranked(path string) string {
	n := rank()
	if suffix := fmt.Sprintf(".rank%d", n); n >= 0 && !strings.HasSuffix(path, suffix) {
		return path + suffix
	}
	return path
}

// create makes the first of path, path.1, path.2 and so on that does not exist.
func create(path string) (*os.File, error) {
	for n, name := 1, path; ; n++ {
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		name = fmt.Sprintf("%s.%d", path, n)
	}
}

// Family lists the traces of the processes that were given this path.
func Family(path string) ([]string, error) {
	dir, base := filepath.Split(path)
	entries, err := os.ReadDir(filepath.Clean(dir))
	suffix := regexp.MustCompile(`^(\.rank\d+)?(\.\d+)?$`)
	var found []string
	for _, e := range entries {
		if rest, ok := strings.CutPrefix(e.Name(), base); ok && suffix.MatchString(rest) && IsTrace(path+rest) {
			found = append(found, path+rest)
		}
	}
	return found, err
}

// IsTrace reports whether a file begins as a trace of any version does.
func IsTrace(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = readVersion(bufio.NewReader(file))
	return err == nil
}

// Earliest returns the time at which the first of some traces began, or why one cannot be read at all.
func Earliest(paths []string) (int64, error) {
	first := int64(math.MaxInt64)
	for _, path := range paths {
		began, err := beginning(path)
		if err != nil {
			return 0, err
		}
		first = min(first, began)
	}
	return first, nil
}

// beginning gives the latest of times for a trace that has lost its first record.
func beginning(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	for record, err := range Records(file) {
		if p, ok := record.(*Process); ok {
			return p.Began, nil
		} else if err != nil && !errors.Is(err, ErrDamaged) {
			return 0, fmt.Errorf("%s: %w", path, err)
		}
		break
	}
	return math.MaxInt64, nil
}
