//! The names that programs and people give to the columns of an edge list.

/// Names are compared in lower case, without spaces, and then without the words in [`VERTEX`].
const SOURCES: &str = "source src from tail parent origin start begin first left head \
    起点 起始 始点 源 源点 源头 出发 出发地 父 从 来源 起點 von quelle de origen origem origine \
    départ desde da van fra från откуда источник из 출발 시작";
const TARGETS: &str = "target dst dest destination to head child tgt end sink second right tail \
    终点 终止 结束 目标 目的 目的地 到达 子 到 終点 終點 目標 nach ziel ende à vers cible arrivée \
    destino hasta para destinazione naar til till куда цель в 도착 끝";
const VERTEX: [&str; 12] = [
    "node", "vertex", "name", "id", "节点", "结点", "顶点", "節點", "頂點", "頂点", "城市", "编号",
];
/// Columns that hold no end of an edge.
const OTHERS: &str = "# id no no. nr index idx unnamed:0 edge edgeid key weight w c cost distance \
    dist length capacity value time timestamp label type kind note 编号 序号 边 权 权重 权值 边权 \
    距离 长度 类型 备注 gewicht poids peso вес 重み";

/// The columns of the two ends, if the names say which they are.
pub(super) fn named_ends(names: &[&str]) -> Option<[usize; 2]> {
    let names: Vec<_> = names.iter().map(|name| squeezed(name)).collect();
    let stem =
        |name: &String| VERTEX.iter().fold(name.clone(), |name, word| name.replace(word, ""));
    let stems: Vec<_> = names.iter().map(stem).collect();
    let pairs = (0..names.len()).flat_map(|a| (0..names.len()).map(move |b| [a, b]));
    let are_ends = |texts: &[String], [a, b]: [usize; 2]| {
        texts[a] != texts[b] && is_among(&texts[a], SOURCES) && is_among(&texts[b], TARGETS)
    };
    let are_numbered = |[a, b]: [usize; 2]| {
        let ends = (&*stems[a], &*stems[b]);
        stems[a] != names[a] && matches!(ends, ("1", "2") | ("a", "b") | ("u", "v") | ("i", "j"))
    };
    // `source` and `target` come before `start` and `end`, which may be dates, or `source_name`.
    let rank = |name: &String, list: &str| list.split(' ').position(|known| known == name);
    let best = |texts: &[String]| {
        let ends = pairs.clone().filter(|&pair| are_ends(texts, pair));
        ends.min_by_key(|&[a, b]| (rank(&texts[a], SOURCES), rank(&texts[b], TARGETS)))
    };
    let mut ends = best(&names)
        .or_else(|| best(&stems))
        .or_else(|| pairs.clone().find(|&pair| are_numbered(pair)))?;
    ends.sort_unstable();
    Some(ends)
}

/// The two columns that are left when those known to hold no end are set aside.
pub(super) fn remaining_ends(names: &[&str]) -> Option<[usize; 2]> {
    let is_other = |name: &str| name.is_empty() || is_among(&squeezed(name), OTHERS);
    let columns = (0..names.len()).filter(|&column| !is_other(names[column]));
    columns.collect::<Vec<_>>().try_into().ok()
}

fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

fn squeezed(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}
