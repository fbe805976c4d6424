package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// imageOf puts the static binary, and nothing else, on an empty base.
func imageOf(binary []byte, p platform, version string) (v1.Image, error) {
	content, err := tarGzip([]entry{{"trimtab", 0o755, binary}})
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           p.os,
		Architecture: p.arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/trimtab"},
			User:       "65532:65532",
			Labels:     map[string]string{"org.opencontainers.image.version": version, "org.opencontainers.image.licenses": "Apache-2.0"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func (r *release) writeImage(ctx context.Context, binaries map[platform][]byte) error {
	var index v1.ImageIndex = empty.Index
	for _, p := range r.platforms {
		if p.os != "linux" {
			continue
		}
		image, err := imageOf(binaries[p], p, r.version)
		if err != nil {
			return fmt.Errorf("cannot build the image: %w", err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: p.os, Architecture: p.arch}}})
	}
	dir := filepath.Join(r.dist, "image")
	fmt.Println("Writing", dir)
	if err := os.RemoveAll(dir); err != nil {
		return fmt.Errorf("cannot write the image: %w", err)
	}
	if _, err := layout.Write(dir, index); err != nil {
		return fmt.Errorf("cannot write the image: %w", err)
	}
	if r.image == "" {
		return nil
	}
	reference, err := name.ParseReference(r.image, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("cannot push to %q; give REGISTRY/NAME:TAG: %w", r.image, err)
	}
	fmt.Println("Pushing", reference)
	if err := remote.WriteIndex(reference, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("cannot push the image: %w", err)
	}
	return nil
}
