package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// shipped is what an archive holds beside the binary.
var shipped = []string{"LICENSE", "README.md", "deploy", "docs", "examples"}

type entry struct {
	name string
	mode int64
	data []byte
}

// tarGzip gives the same bytes for the same entries.
func tarGzip(entries []entry) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: e.name, Mode: e.mode, Size: int64(len(e.data)), ModTime: time.Unix(0, 0)}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}

func shippedEntries() ([]entry, error) {
	var entries []entry
	checkout := os.DirFS(".")
	for _, root := range shipped {
		err := fs.WalkDir(checkout, root, func(path string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() {
				return err
			}
			data, err := fs.ReadFile(checkout, path)
			entries = append(entries, entry{path, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (r *release) writeArchives(binaries map[platform][]byte) error {
	files, err := shippedEntries()
	if err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, p := range r.platforms {
		archive, err := tarGzip(append([]entry{{"trimtab", 0o755, binaries[p]}}, files...))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("trimtab_%s_%s_%s.tar.gz", r.version, p.os, p.arch)
		if err := publish(filepath.Join(r.dist, name), archive); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return publish(filepath.Join(r.dist, "checksums.txt"), checksums.Bytes())
}

func publish(path string, data []byte) error {
	fmt.Println("Writing", path)
	return os.WriteFile(path, data, 0o644) //nolint:gosec // A release is public.
}
