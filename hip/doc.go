// Package hip configures ambi's backend for AMD GPUs, which drives libamdhip64 5.2 to 7.x and
// hiprtc, and lists the quirks of those libraries that ambi absorbs. Programs need it only to name
// a library or to opt in to page mapping:
//
//	rt, err := gpu.Open(gpu.HIPConfig(hip.Config{Library: "/opt/rocm-6.3.3/lib/libamdhip64.so.6"}))
//
// The backend has run on AMD's own libraries over a stand-in for the card, and never on AMD hardware.
package hip
