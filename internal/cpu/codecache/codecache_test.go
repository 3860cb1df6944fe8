package codecache

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func entry(n, size int) (Key, []byte) {
	return sha256.Sum256([]byte{byte(n), byte(n >> 8)}), bytes.Repeat([]byte{byte(n)}, size)
}

func TestDamagedEntriesAreMissing(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), Limit: DefaultLimit}
	key, data := entry(1, 100)
	other, _ := entry(2, 0)
	c.Put(key, data)
	if !bytes.Equal(c.Get(key), data) {
		t.Fatal("the entry did not come back")
	}
	whole, err := os.ReadFile(c.path(key))
	if err != nil {
		t.Fatal(err)
	}
	holds := func(key Key, file []byte) bool {
		if err := os.WriteFile(c.path(key), file, 0o600); err != nil {
			t.Fatal(err)
		}
		return c.Get(key) != nil
	}
	if holds(other, whole) {
		t.Error("an entry was accepted under another's name")
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		if flipped[i] ^= 4; holds(key, flipped) || holds(key, whole[:i]) {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

func TestUnwritableFolderCostsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c := &Cache{Dir: filepath.Join(file, "cache"), Limit: DefaultLimit}
	key, data := entry(1, 10)
	if c.Put(key, data); c.Get(key) != nil {
		t.Error("an entry appeared in a folder that cannot exist")
	}
}

func TestSharedCacheStaysWithinItsLimit(t *testing.T) {
	dir := t.TempDir()
	foreign := filepath.Join(dir, "notes"+suffix)
	if err := os.WriteFile(foreign, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	const limit = 1 << 20
	var users sync.WaitGroup
	for range 3 {
		users.Go(func() {
			c := &Cache{Dir: dir, Limit: limit}
			for n := range 150 {
				key, data := entry(n, 20_000)
				c.Put(key, data)
				if got := c.Get(key); got != nil && !bytes.Equal(got, data) {
					t.Errorf("entry %d came back changed", n)
				}
			}
		})
	}
	users.Wait()
	files, _ := filepath.Glob(filepath.Join(dir, "*"+suffix))
	if total := len(files) * 20_000; total == 0 || total > limit {
		t.Errorf("the cache holds %d bytes; its limit is %d", total, limit)
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Errorf("trimming removed someone else's file: %v", err)
	}
}

func TestCompilerIsIdentified(t *testing.T) {
	if Compiler() == "" {
		t.Error("the test binary has no identity")
	}
}
