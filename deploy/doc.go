// Package deploy holds the Dockerfiles and the rules of make install and make dist. Its only Go code is their tests.
package deploy
