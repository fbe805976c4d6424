// Package composition holds the rules about Compositions and their XRs.
package composition
