// Makes an element's children like those of some new markup, and keeps every node that it can.
// Focus, typing, scroll, open menus and drawn plots so outlast an update.
(() => {
  const keyOf = (node) => node.id || node.dataset?.key || "";

  function copyAttributes(node, wanted) {
    for (const { name } of [...node.attributes]) if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of wanted.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }

  function update(node, wanted) {
    if (node.nodeType !== Node.ELEMENT_NODE) return void (node.data === wanted.data || (node.data = wanted.data));
    const { value, checked } = wanted;
    if (node.hasAttribute("data-scripted")) return void Object.assign(node.dataset, wanted.dataset); // a script looks after the rest
    copyAttributes(node, wanted);
    const isField = node.matches("input, select, textarea");
    if (isField && node === document.activeElement) return;
    updateChildren(node, wanted);
    if (isField) Object.assign(node, { value, checked });
  }

  function updateChildren(parent, wanted) {
    const keys = new Set([...wanted.childNodes].map(keyOf));
    for (const node of [...parent.childNodes]) if (keyOf(node) && !keys.has(keyOf(node))) node.remove();
    let next = parent.firstChild;
    for (const child of [...wanted.childNodes]) {
      const isMatch = (node) => node?.nodeName === child.nodeName && keyOf(node) === keyOf(child);
      const match = (keyOf(child) ? [...parent.childNodes] : [next]).find(isMatch);
      // To move a node would take its focus, so those that stand before it go instead.
      while (match && next !== match) next = removed(next);
      if (match) {
        next = next.nextSibling;
        update(match, child);
      } else parent.insertBefore(child, next);
    }
    while (next) next = removed(next);
  }

  function removed(node) {
    const { nextSibling } = node;
    node.remove();
    return nextSibling;
  }

  window.morph = (element, html) =>
    updateChildren(element, Object.assign(document.createElement("template"), { innerHTML: html }).content);
})();
