package main

func Example() {
	main()
	// Output: [12.5 25 37.5 50]
}
