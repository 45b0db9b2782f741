// Package native calls the vendors' libraries through purego. It holds the plumbing, and each call
// that HIP and CUDA share but for its name, so that hip and cuda add only what differs.
//
// Every C function is declared with its prototype, and every number that crosses is listed as a
// [Fact], so that ci/abi can compare both with the vendors' headers.
//
// A Go pointer crosses in one of two ways. Cold calls go through a function marked uintptrescapes,
// which moves what a converted argument points to onto the heap and keeps it alive. Hot calls copy
// plain words into a pooled frame, and pass only pointers into heap memory that the caller holds.
// No library keeps a Go pointer after its call returns, except HIP, which keeps a module's image.
package native
