package native

import (
	"fmt"
	"os"
	"strings"
)

// Hidden returns a cure if any of the environment variables that hide devices is set, or "".
func Hidden(variables ...string) string {
	if set := Settings(variables...); len(set) > 0 {
		return fmt.Sprintf("the environment may hide the devices (%s): unset that, or name a device that exists", strings.Join(set, ", "))
	}
	return ""
}

// Settings returns NAME="value" for each of the environment variables that is set.
func Settings(variables ...string) (set []string) {
	for _, v := range variables {
		if value, ok := os.LookupEnv(v); ok {
			set = append(set, fmt.Sprintf("%s=%q", v, value))
		}
	}
	return set
}

// Exists reports whether there is a file at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// InContainer reports whether the system under root looks like Docker's, Podman's or a pod's.
func InContainer(root string) bool {
	return Exists(root+"/.dockerenv") || Exists(root+"/run/.containerenv") || Exists(root+"/var/run/secrets/kubernetes.io")
}
