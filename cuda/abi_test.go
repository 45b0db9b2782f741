//go:build abi

package cuda

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ambi/ambi/internal/abicheck"
	"github.com/ambi/ambi/internal/native"
)

func TestABI(t *testing.T) {
	h := abicheck.Open(t, "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <nvrtc.h>")
	l, c := &library{major: h.Macro("CUDART_VERSION") / 1000}, &compiler{}
	facts, mapping := native.SharedFacts("cuda")
	facts = slices.Concat(facts, mapping, attributes.Facts(), abicheck.Layouts("struct cudaDeviceProp", "struct cudaPointerAttributes", "type"), []native.Fact{
		attributeMajor, attributeMinor, attributeSharedOptIn,
		fact("CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED", attributeMapping),
		fact("CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES", funcDynamicShared),
		fact("cudaMemoryTypeHost", memoryHost), fact("cudaMemoryTypeDevice", memoryDevice), fact("cudaMemoryTypeManaged", memoryManaged),
		fact("cudaErrorStubLibrary", codeStub), fact("cudaErrorDevicesUnavailable", codeBusy), fact("cudaErrorSystemDriverMismatch", codeMismatch),
	})
	if l.major > 12 {
		facts = append(facts, fact("cudaMemLocationTypeHost", locationHost), fact("cudaMemLocationTypeDevice", native.LocationDevice),
			fact("sizeof(struct cudaMemLocation)", 8), fact("offsetof(struct cudaMemLocation, id)", 4))
	}
	for _, code := range fatal {
		if l.major > 12 || h.Has(code.C) {
			facts = append(facts, code)
		}
	}
	h.Check(slices.Concat(l.runtimeDecls(), l.driverDecls(), c.decls()), facts)

	// With no driver, Open never gets as far as libcuda, so its symbols are looked up in the SDK's stub.
	for file, decls := range map[string][]native.Decl{"libcudart.so": l.runtimeDecls(), "stubs/libcuda.so": l.driverDecls(), "libnvrtc.so": c.decls()} {
		lib, err := native.Open(filepath.Join(os.Getenv("AMBI_TEST_HEADERS"), "../lib", file), "")
		require.NoError(t, err)
		require.NoError(t, lib.Bind(decls))
	}
}
