// See build.js.
declare module "*?inline" {
  const text: string;
  export default text;
}
