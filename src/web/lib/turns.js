/**
 * For work that may be started again before it ends, when replies can arrive in any order.
 * @returns {function(): function(): boolean} Starts a turn, and gives a test of whether it is still the latest.
 */
export function turns() {
  let latest = 0;
  return () => {
    const turn = ++latest;
    return () => turn === latest;
  };
}
