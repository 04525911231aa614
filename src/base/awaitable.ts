/** For what is nearly always ready at once, and so hot that a promise for it would cost too much. */
export type Awaitable<T> = T | Promise<T>;
