package config

// Delivery says how the output of "render" reaches the cluster. The charts read none of it.
type Delivery struct {
	Bootstrap       Bootstrap       `json:"bootstrap,omitzero"`
	ExternalSecrets ExternalSecrets `json:"externalSecrets,omitzero"`
}

// Bootstrap names the Cluster object in the management cluster of Cluster API or Rancher.
type Bootstrap struct {
	ClusterName string `json:"clusterName,omitempty" format:"name"`
	Namespace   string `json:"namespace,omitempty" format:"namespace"`
}

// ExternalSecrets names the entry of a secret manager that holds the logins.
type ExternalSecrets struct {
	Store            string `json:"store,omitempty" format:"name"`
	StoreKind        string `json:"storeKind,omitempty" enum:"ClusterSecretStore,SecretStore"`
	Key              string `json:"key,omitempty" format:"line"`
	UsernameProperty string `json:"usernameProperty,omitempty" format:"line"`
	PasswordProperty string `json:"passwordProperty,omitempty" format:"line"`
}
