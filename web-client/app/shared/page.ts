/** An element that the page's markup is known to hold. */
export function find<Found extends HTMLElement>(
  selector: string,
  within: ParentNode = document,
): Found {
  return within.querySelector(selector) as Found;
}
