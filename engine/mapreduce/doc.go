// Package mapreduce simulates a MapReduce cluster that saves energy by switching
// nodes and racks off, after Kim and Cho, "Dynamic Reconstruction of MapReduce
// Clusters for Achieving Energy Proportionality".
//
// The cluster is split into groups of racks. Each group holds one replica of
// every block of data, and the first group is always on. A job is some maps,
// each of which reads a block, followed by some reduces. A node that runs any
// task draws its full power, and the model stops one that has been idle for a
// while. docs/mapreduce.md, in the repository, gives all the rules.
//
// A policy fills one of three slots by implementing its interface:
//
//	workload  [Workload]   which jobs arrive, and when
//	allocate  [Allocator]  which node runs a task
//	activate  [Activator]  which nodes wake when tasks must wait
//
// The last two see the cluster through a [View]. The model checks every
// decision and fails the run on an illegal one. Package
// [github.com/wattsweep/wattsweep/engine] tells how to declare a policy and
// its parameters.
package mapreduce
