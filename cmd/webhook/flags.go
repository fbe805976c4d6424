package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func addConfigFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "config", "", "config file: rule modes, exemptions and settings")
}

// A connection is the flags that name a cluster.
type connection struct {
	kubeconfig, context string
}

func (c *connection) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&c.kubeconfig, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's account)")
	command.Flags().StringVar(&c.context, "context", "", "context in the kubeconfig")
}

func (c *connection) load() (config *rest.Config, namespace string, err error) {
	search := clientcmd.NewDefaultClientConfigLoadingRules()
	search.ExplicitPath = c.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(search, &clientcmd.ConfigOverrides{CurrentContext: c.context})
	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot find a cluster; give --kubeconfig: %w", err)
	}
	config.UserAgent, config.QPS, config.Burst = "trimtab/"+buildVersion(), 50, 100
	// Its own warnings come back on every revisit.
	config.WarningHandler = rest.NoWarnings{}
	return config, namespace, nil
}
