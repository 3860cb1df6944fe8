// Package codecache keeps machine code on disk, for processes to share.
//
// The cache is disposable: an entry that is damaged or cannot be written costs
// only the time to compile again. Entries appear whole, by renaming, and carry a
// checksum, so no locks are needed.
package codecache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultLimit is the size in bytes that the user's cache stays within.
const DefaultLimit = 256 << 20

// Cache is a folder of entries.
type Cache struct {
	Dir   string
	Limit int64
}

// Key names an entry.
type Key [sha256.Size]byte

// Default returns the user's cache, or nil if there is nowhere for it or it is
// turned off. The setting is the value of TREFOIL_CACHE: a folder, "off", or empty.
func Default(setting string) *Cache {
	switch setting {
	case "off":
		return nil
	case "":
		home, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		setting = filepath.Join(home, "trefoil")
	}
	return &Cache{Dir: setting, Limit: DefaultLimit}
}

const suffix, partial = ".code", "partial-"

// isOurs tells entries from other files, since the user may name any folder.
func isOurs(name string) bool {
	stem, ok := strings.CutSuffix(name, suffix)
	if number, isPartial := strings.CutPrefix(stem, partial); isPartial {
		return ok && strings.Trim(number, "0123456789") == ""
	}
	key, err := hex.DecodeString(stem)
	return ok && err == nil && len(key) == len(Key{})
}

func (c *Cache) path(key Key) string { return filepath.Join(c.Dir, hex.EncodeToString(key[:])+suffix) }

// checksum covers the key too, so that a file under the wrong name is refused.
func checksum(key Key, data []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(data)
	return h.Sum(nil)
}

// Get returns what was stored under a key, or nil.
func (c *Cache) Get(key Key) []byte {
	path := c.path(key)
	file, err := os.ReadFile(path)
	if err != nil || len(file) < sha256.Size || !bytes.Equal(file[:sha256.Size], checksum(key, file[sha256.Size:])) {
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(path, now, now) // the least recently used go first
	return file[sha256.Size:]
}

// Put stores data if it can.
func (c *Cache) Put(key Key, data []byte) {
	if int64(len(data)) > c.Limit/2 || os.MkdirAll(c.Dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(c.Dir, partial+"*"+suffix)
	if err != nil {
		return
	}
	_, err = file.Write(append(checksum(key, data), data...))
	if file.Close() != nil || err != nil || os.Rename(file.Name(), c.path(key)) != nil {
		_ = os.Remove(file.Name())
	}
	// Looking at every file is dear, so a small entry does it only in proportion to its size.
	if int64(key[0])*(c.Limit/16) <= 256*int64(len(data)+4096) {
		c.trim()
	}
}

// trim removes the oldest entries until the rest fill three quarters of the limit at most.
func (c *Cache) trim() {
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && isOurs(e.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, f := range files {
		if total += max(f.Size(), 4096); total > c.Limit/4*3 {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
	}
}
