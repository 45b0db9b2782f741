// Saxpy is the program in the README: the least that uploads, launches and downloads.
package main
