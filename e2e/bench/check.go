package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/lint"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
)

func benchCheck() error {
	shared := os.Getenv("TRIMTAB_SHARED")
	if shared == "" {
		fmt.Println("\ncheck is not measured: TRIMTAB_SHARED does not name the folder with the corpus.")
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(shared, "corpus", "*", "*.y*ml"))
	engine, err := config.Engine("")
	if err != nil || len(files) == 0 {
		return errors.Join(err, fmt.Errorf("there is no corpus in %s", shared))
	}
	parse := func() {
		for _, file := range files {
			text, _ := os.ReadFile(file)
			for dec := yaml.NewDecoder(bytes.NewReader(text)); dec.Decode(new(yaml.Node)) == nil; {
				continue
			}
		}
	}
	check := func() { _ = lint.Check(lint.Load(files, nil), engine).Write(io.Discard, report.Options{}) }
	cpu := cpuPerCall(parse, check)
	heading("CPU for check over the corpus (target: 2 or less)", "files", "only parsing", "check", "ratio")
	row(fmt.Sprint(len(files)), millis(cpu[0]), millis(cpu[1]), ratio(cpu[1], cpu[0]))
	return nil
}
