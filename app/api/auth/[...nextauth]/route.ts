export { handleSignIn as GET, handleSignIn as POST } from '@/lib/transport/sign-in/handle';
