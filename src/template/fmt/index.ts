export { formatFloat } from './float.ts';
export { formatValue, sprint, sprintln } from './print.ts';
export { sprintf } from './printf.ts';
export { quote } from './quote.ts';
