export { generateSecretKey } from '../secrets/keygen.ts';
