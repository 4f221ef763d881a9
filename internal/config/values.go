package config

import (
	"encoding/json"
	"fmt"
)

// Clone returns a deep copy.
func (c *Config) Clone() *Config {
	clone := &Config{origin: c.origin}
	c.copyInto(clone)

	return clone
}

// Values returns the configuration as Helm takes it.
func (c *Config) Values() map[string]any {
	var values map[string]any
	c.copyInto(&values)

	return values
}

// FromValues reads the values of a Helm release of one of our charts.
func FromValues(name string, values map[string]any) (*Config, error) {
	text, err := json.Marshal(values)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}

	return Load([]File{{Name: name, Data: text}}, nil)
}

// copyInto copies the configuration through JSON. Config has only JSON's own types, so a failure is a bug.
func (c *Config) copyInto(target any) {
	text, err := json.Marshal(c)
	if err != nil {
		panic(err)
	}

	if err := json.Unmarshal(text, target); err != nil {
		panic(err)
	}
}
