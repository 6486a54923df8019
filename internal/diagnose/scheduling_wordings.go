package diagnose

const (
	relabelAdvice  = "label a node to match ${placement}, or correct the nodeSelector or node affinity of ${workload}"
	hostPortAdvice = "free host port ${hostPorts}, add a node, or take hostPort out of ${workload}"
	capacityAdvice = "lower the requests of ${workload} (${requests}), free capacity, or add a node that has enough"
)

// schedulerWordings takes one reason of a scheduler's message. The words without spaces are predicates of old releases.
var schedulerWordings = table{
	{
		cause:   UntoleratedTaint,
		phrases: []string{"taint {node.kubernetes.io/unschedulable", "were unschedulable", "nodeunschedulable"},
		advice:  "uncordon a node with kubectl uncordon, or add one",
	},
	{
		cause: UntoleratedTaint,
		phrases: []string{
			"taint {node.kubernetes.io/", "taint {node.cloudprovider.kubernetes.io/", "had disk pressure", "had memory pressure",
			"had pid pressure", "nodeunderdiskpressure", "nodeundermemorypressure", "out of disk space",
		},
		advice: "fix the nodes, which Kubernetes has marked as unfit with ${taints}; kubectl describe nodes shows their conditions",
	},
	{
		cause:   UntoleratedTaint,
		phrases: []string{"taint"},
		advice:  "give ${workload} a toleration for ${taints}, or add or untaint a node",
	},
	{
		cause:   NodeNotReady,
		phrases: []string{"were not ready", "nodenotready", "had unavailable network", "nodenetworkunavailable", "had unknown conditions"},
		advice:  "fix the nodes; kubectl describe nodes shows their conditions",
	},
	{
		cause: VolumeZoneConflict,
		phrases: []string{
			"volume node affinity conflict", "persistentvolume's node affinity", "no available volume zone", "novolumezoneconflict",
			"volumenodeaffinityconflict", "novolumenodeconflict",
		},
		advice: "make room on a node that can reach the volumes of ${claims}, or recreate them in one zone with WaitForFirstConsumer",
	},
	{
		cause:   VolumeAttachFailed,
		phrases: []string{"readwriteoncepod", "had no available disk", "nodiskconflict"},
		advice:  "stop the other pod that uses ${claims}, or give each pod a volume of its own",
	},
	{
		cause:   VolumeUnbound,
		phrases: []string{"persistentvolumeclaim \"*not found", "persistentvolumeclaims \"*not found", "persistentvolumeclaim \"*being deleted"},
		advice:  "create PersistentVolumeClaim ${namespace}/${claims}, or fix the volume in ${workload}",
	},
	{
		cause: VolumeUnbound,
		phrases: []string{
			"persistentvolume", "persistent volumes to bind", "volumebinding", "binding volumes", "enough free storage",
			"non-existent pv", "ephemeral volume controller", "unbound*pvc",
		},
		advice: "check that ${claims} in namespace ${namespace} has a StorageClass with a working provisioner, or a PersistentVolume that fits",
	},
	{cause: NodeAffinityMismatch, phrases: []string{"didn't satisfy plugin"}, advice: relabelAdvice, vague: true},
	{
		cause: NodeAffinityMismatch,
		phrases: []string{
			"node selector", "nodeselector", "node affinity", "pod affinity terms conflict", "requested hostname",
			"requested node name", "requested labels",
		},
		advice: relabelAdvice,
	},
	{
		cause:   PodAffinityConflict,
		phrases: []string{"topology spread"},
		advice:  "add nodes to the emptiest topology domain, label them with the topologyKey, or relax topologySpreadConstraints of ${workload}",
	},
	{
		cause:   PodAffinityConflict,
		phrases: []string{"pod affinity", "anti-affinity", "interpodaffinity", "podaffinityrules"},
		advice:  "add a node that meets the pod affinity and anti-affinity rules of ${workload}, or make them preferred instead of required",
	},
	{cause: HostPortConflict, phrases: []string{"free ports", "podfitshostports", "podfitsports"}, advice: hostPortAdvice},
	{
		cause:   InsufficientResources,
		phrases: []string{"max volume count", "maxvolumecount"},
		advice:  "add a node: the others have as many volumes attached as they can take",
	},
	{
		cause:   InsufficientResources,
		phrases: []string{"too many pods", "insufficient pods", "pod number exceeded"},
		advice:  "add a node, or raise the kubelets' maxPods: the nodes hold as many pods as they may",
	},
	{
		cause:   InsufficientResources,
		phrases: []string{"cannot allocate all claims", "resourceclaim not available"},
		advice:  "free or add a device that fits the resource claims of ${workload}",
	},
	{cause: InsufficientResources, phrases: []string{"no nodes available"}, advice: "add a node: the cluster has none"},
	{cause: InsufficientResources, phrases: []string{"insufficient ", "podexceedsfree", "podfitsresources"}, advice: capacityAdvice},
}
