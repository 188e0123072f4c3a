digraph dot {
subgraph cluster_379 {
label="graph_379"graph[style="dashed"];

}
}
