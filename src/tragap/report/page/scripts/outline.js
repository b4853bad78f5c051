// SVG paths for the area and the rim of a mask, from its runs.
export function pathsOf(runs) {
  const [area, rim, edges] = [[], [], new Set()];
  for (const [y, left, right] of runs) {
    area.push(`M${left} ${y}H${right}v1H${left}z`);
    rim.push(`M${left} ${y}v1M${right} ${y}v1`);
    // An edge that two pixels share lies inside the mask.
    for (let x = left; x < right; x++) {
      for (const edge of [`M${x} ${y}h1`, `M${x} ${y + 1}h1`]) if (!edges.delete(edge)) edges.add(edge);
    }
  }
  return { area: area.join(""), rim: [...rim, ...edges].join("") };
}
