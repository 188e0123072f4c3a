digraph dot {
subgraph cluster_384 {
label="graph_384"graph[style="dashed"];

}
}
