package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const storedObjects, storedCompositions = 10_000, 500

func benchMemory() error {
	if runtime.GOOS != "linux" {
		fmt.Println("\nMemory is measured only on Linux.")
		return nil
	}
	return withCluster(func(cluster *lab.Cluster, binary string) error {
		heading("Resident memory of a leader that has read the cluster and finished an audit", "cluster", "resident", "peak", "target")
		if err := measureMemory(cluster, binary, "idle", "50 MiB"); err != nil {
			return err
		}
		if err := fill(cluster); err != nil {
			return err
		}
		return measureMemory(cluster, binary, "10,000 Objects, 500 Compositions", "150 MiB")
	})
}

func measureMemory(cluster *lab.Cluster, binary, name, target string) error {
	trimtab, err := cluster.Install(binary, "")
	if err != nil {
		return err
	}
	defer trimtab.Stop()
	replica := trimtab.Replicas[0]
	err = lab.Until(func() error {
		if replica.Metric("trimtab_audit_timestamp_seconds") == 0 {
			return errors.New("the audit has not finished")
		}
		return nil
	})
	resident, residentErr := replica.MemoryMiB("VmRSS")
	peak, peakErr := replica.MemoryMiB("VmHWM")
	row(name, fmt.Sprintf("%.0f MiB", resident), fmt.Sprintf("%.0f MiB", peak), target)
	replica.Terminate()
	return errors.Join(err, residentErr, peakErr, cluster.Unregister())
}

func fill(cluster *lab.Cluster) error {
	s, err := newSubject()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(8)
	for i := range storedCompositions {
		group.Go(func() error {
			return cluster.Client.Create(ctx, &unstructured.Unstructured{Object: composition(fmt.Sprint("c", i), resourcesFor10KB, false)})
		})
	}
	for i := 1; i <= storedObjects; i++ {
		group.Go(func() error {
			object, err := chained(i)
			if err != nil {
				return err
			}
			return storeWithStatus(ctx, cluster, s.admitted(object))
		})
	}
	return group.Wait()
}

func storeWithStatus(ctx context.Context, cluster *lab.Cluster, object rules.Object) error {
	stored, status := &unstructured.Unstructured{Object: object}, object["status"]
	stored.SetResourceVersion("")
	if err := cluster.Client.Create(ctx, stored); err != nil {
		return err
	}
	stored.Object["status"] = status
	return cluster.Client.Status().Update(ctx, stored)
}
