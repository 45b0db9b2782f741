package main

func Example() {
	main()
	// Output: [1 4 9 16]
}
